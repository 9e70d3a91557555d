// Finds the programs that the tests and the benchmark start, and knows how to start each browser.
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { delimiter, join, resolve } from "node:path";

/**
 * The first of these programs that is on PATH.
 * @param {(string | undefined)[]} names
 */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names
    .flatMap((name) => (name ? folders.map((folder) => resolve(folder, name)) : []))
    .find((path) => existsSync(path));
}

/**
 * @typedef {object} Browser
 * @property {string | undefined} program its path, if it is installed
 * @property {boolean} [required] whether the tests fail without it
 * @property {(profile: string, port: number) => Promise<string[]>} options for a headless start
 */

/**
 * Each has the caller's server on `port` as its proxy, so that its own traffic goes nowhere.
 * @type {Record<string, Browser>}
 */
export const BROWSERS = {
  Chromium: {
    program: findProgram(process.env.CHROMIUM, "chromium", "chromium-browser", "google-chrome"),
    required: true,
    options: async (profile, port) => [
      ...["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
      ...["--disable-background-networking", "--disable-component-update"],
      ...["--remote-debugging-port=0", `--user-data-dir=${profile}`],
      `--proxy-server=127.0.0.1:${port}`,
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
  },
  Firefox: {
    program: findProgram("firefox", "firefox-esr"),
    async options(profile, port) {
      const preferences = {
        "network.proxy.type": 1,
        "network.proxy.http": "127.0.0.1",
        "network.proxy.http_port": port,
        "network.proxy.ssl": "127.0.0.1",
        "network.proxy.ssl_port": port,
        "network.proxy.failover_direct": false,
        "network.proxy.allow_bypass": false,
        "network.dns.disabled": true,
        "network.captive-portal-service.enabled": false,
        "network.connectivity-service.enabled": false,
      };
      const lines = Object.entries(preferences).map(
        (entry) => `user_pref(${JSON.stringify(entry).slice(1, -1)});\n`,
      );
      await writeFile(join(profile, "user.js"), lines);
      return ["--headless", "--no-remote", "--profile", profile];
    },
  },
};
