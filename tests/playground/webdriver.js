// Drives Firefox and WebKit with the few WebDriver commands that the tests need. Firefox takes them
// over its Marionette socket, and WebKit over HTTP from WebKitWebDriver.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { appendFile } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BROWSERS, findProgram } from "../../tools/programs.js";
import { temporaryFolder } from "../package/support/shell.js";

const PATIENCE_MILLISECONDS = 60_000;

/** Tries `attempt` until it stops throwing. */
export async function eventually(attempt) {
  const deadline = Date.now() + PATIENCE_MILLISECONDS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}

async function listening(t) {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return server;
}

async function freePort(t) {
  const server = await listening(t);
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts a program with a home of its own, and ends it and its children with the test. */
function start(t, program, args) {
  const home = temporaryFolder();
  const env = { PATH: process.env.PATH, HOME: home, XDG_RUNTIME_DIR: home };
  const child = spawn(program, args, { env, stdio: "ignore", detached: true });
  t.after(() => child.exitCode ?? process.kill(-child.pid, "SIGTERM"));
}

async function openFirefox(t) {
  const [profile, port, deadEnd] = [temporaryFolder(), await freePort(t), await listening(t)];
  const options = await BROWSERS.Firefox.options(profile, deadEnd.address().port);
  await appendFile(join(profile, "user.js"), `user_pref("marionette.port", ${port});\n`);
  start(t, BROWSERS.Firefox.program, [...options, "--marionette"]);
  const socket = await eventually(async () => {
    const opening = connect(port, "127.0.0.1");
    await once(opening, "connect");
    return opening;
  });
  t.after(() => socket.destroy());

  // Each message is its length in bytes, a colon, and JSON.
  const messages = new EventEmitter();
  let unread = Buffer.alloc(0);
  socket.on("error", () => {});
  socket.on("data", (data) => {
    unread = Buffer.concat([unread, data]);
    const from = unread.indexOf(":") + 1;
    const to = from + Number.parseInt(unread.subarray(0, from), 10);
    if (!(unread.length >= to)) return;
    messages.emit("message", JSON.parse(unread.subarray(from, to)));
    unread = unread.subarray(to);
  });
  await once(messages, "message");
  const send = async ({ marionette }, parameters = {}) => {
    const text = JSON.stringify([0, 1, `WebDriver:${marionette}`, parameters]);
    socket.write(`${Buffer.byteLength(text)}:${text}`);
    const [[, , error, result]] = await once(messages, "message");
    if (error) throw new Error(error.message);
    return result?.value;
  };
  await send({ marionette: "NewSession" });
  return send;
}

async function openWebKit(t) {
  const port = await freePort(t);
  start(t, "xvfb-run", ["-a", "-s", "-screen 0 1400x900x24", "WebKitWebDriver", `--port=${port}`]);
  const post = async (path, parameters) => {
    const body = JSON.stringify(parameters);
    const response = await fetch(`http://127.0.0.1:${port}/session${path}`, {
      method: body ? "POST" : "GET",
      body,
    });
    const { value } = await response.json();
    if (!response.ok) throw new Error(value.message || value.error);
    return value;
  };
  const { sessionId } = await eventually(() => post("", { capabilities: {} }));
  return ({ path }, parameters) => post(`/${sessionId}/${path}`, parameters);
}

export const ENGINES = {
  Firefox: { isInstalled: Boolean(BROWSERS.Firefox.program), open: openFirefox },
  WebKit: {
    isInstalled: Boolean(findProgram("WebKitWebDriver") && findProgram("xvfb-run")),
    open: openWebKit,
  },
};

export const KEYS = { control: "\ue009", enter: "\ue007", left: "\ue012" };

/** A window of the engine, for one test. */
export async function openWindow(t, engine) {
  const send = await engine.open(t);
  await send({ marionette: "SetWindowRect", path: "window/rect" }, { width: 1280, height: 800 });
  const act = (source) =>
    send({ marionette: "PerformActions", path: "actions" }, { actions: [source] });
  const keys = (downs, ups) => [
    ...downs.map((value) => ({ type: "keyDown", value })),
    ...ups.map((value) => ({ type: "keyUp", value })),
  ];
  const press = (actions) => act({ type: "key", id: "keyboard", actions });
  return {
    go: (url) => send({ marionette: "Navigate", path: "url" }, { url }),
    back: () => send({ marionette: "Back", path: "back" }, {}),
    reload: () => send({ marionette: "Refresh", path: "refresh" }, {}),
    screenshot: () => send({ marionette: "TakeScreenshot", path: "screenshot" }),
    evaluate: (fn, ...args) =>
      send(
        { marionette: "ExecuteScript", path: "execute/sync" },
        { script: `return (${fn})(...arguments)`, args },
      ),
    type: (text) => press([...text].flatMap((key) => keys([key], [key]))),
    chord: (...held) => press(keys(held, held.toReversed())),
    click: ([x, y]) =>
      act({
        type: "pointer",
        id: "mouse",
        actions: [
          { type: "pointerMove", x, y },
          { type: "pointerDown", button: 0 },
          { type: "pointerUp", button: 0 },
        ],
      }),
  };
}
