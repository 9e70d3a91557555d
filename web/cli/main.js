#!/usr/bin/env node
import { readFileSync } from "node:fs";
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

/** @param {string[]} args */
async function main(args) {
  const options = parseCommand(args);
  if (options.command === "help") {
    console.log(HELP.trimEnd());
  } else if (options.command === "version") {
    console.log(
      JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")).version,
    );
  } else if (options.command === "inspect") {
    const { listing, errors } = inspect(options);
    console.log(listing);
    for (const error of errors) fail(error);
  } else {
    const { summary = [], error, isUsage } = await superviseConversion(options);
    if (error) fail(error, isUsage);
    else if (!options.quiet) for (const line of summary) console.log(printable(line));
  }
}

main(process.argv.slice(2)).catch((error) => {
  if (error instanceof UsageError) fail(error.message, true);
  else fail(messageOf(error));
});
