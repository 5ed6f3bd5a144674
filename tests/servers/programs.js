// The programs that `make test-servers` unpacks beside the binary.

import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { background } from "../support/process.js";
import { binary, until } from "../support/server.js";

export const unpacked = join(dirname(binary), "servers");

const below = (...paths) => paths.map((path) => join(unpacked, path)).filter(existsSync);

const libraryFolders = below("lib", "usr/lib").flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => name.includes("-linux-"))
    .map((name) => join(folder, name)),
);

/** Variables with which the programs, and their libraries, are found by name. */
export const env = {
  PATH: [...below("bin", "usr/bin", "usr/sbin"), process.env.PATH].join(":"),
  LD_LIBRARY_PATH: libraryFolders.join(":"),
};

/** None of these servers can both pick a port and say which. */
export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** Starts a server for the length of the test `t`, and waits until `url` succeeds. */
export async function launch(t, url, cwd, [program, ...args]) {
  const server = background(t, program, args, { cwd, env });

  try {
    await until(async () => (await fetch(url)).ok);
  } catch (cause) {
    throw new Error(`${program} does not serve ${url}: ${server.output()}`, { cause });
  }
}
