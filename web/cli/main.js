#!/usr/bin/env node
import { fstatSync, readFileSync, writeFileSync } from "node:fs";
import { inspect } from "./inspect.js";
import { superviseConversion } from "./supervise.js";
import { messageOf, printable } from "./text.js";
import { HELP, parseCommand, UsageError } from "./usage.js";

const FAILED = 1;
const WRONG_USAGE = 2;

/**
 * @param {string} message
 * @param {boolean} [isUsage]
 */
function fail(message, isUsage = false) {
  console.error(`stridewise: ${printable(message)}`);
  if (isUsage) console.error("Run `stridewise --help` for the commands and options.");
  process.exitCode = isUsage ? WRONG_USAGE : FAILED;
}

/** @param {string} message */
const warn = (message) => console.error(`stridewise: warning: ${printable(message)}`);

/**
 * `console.log` would hide a failure, and Node's stream hides a write to a file that stops short.
 * @param {string} text
 */
function print(text) {
  const { fd } = process.stdout;
  if (fstatSync(fd).isFile()) writeFileSync(fd, `${text}\n`);
  else process.stdout.write(`${text}\n`);
}

// A reader that has seen enough, as `head` does, closes the pipe.
process.stdout.on("error", ({ code, message }) => code === "EPIPE" || fail(message));

/** @param {string[]} args */
async function main(args) {
  const options = parseCommand(args);
  if (options.command === "help") {
    print(HELP.trimEnd());
  } else if (options.command === "version") {
    print(JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")).version);
  } else if (options.command === "inspect" && options.svg) {
    const { listing, warnings, errors } = (await import("./draw.js")).draw(options);
    print(listing);
    warnings.forEach(warn);
    for (const error of errors) fail(error);
  } else if (options.command === "inspect") {
    const { listing, errors } = inspect(options);
    print(listing);
    for (const error of errors) fail(error);
  } else {
    const { summary = [], warnings = [], error, isUsage } = await superviseConversion(options);
    warnings.forEach(warn);
    if (error) fail(error, isUsage);
    else if (!options.quiet) for (const line of summary) print(printable(line));
  }
}

main(process.argv.slice(2)).catch((error) => {
  if (error instanceof UsageError) fail(error.message, true);
  else fail(messageOf(error));
});
