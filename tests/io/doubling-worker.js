import { parentPort } from "node:worker_threads";
import { fromTransferable, toTransferable } from "stridewise/interop";

parentPort.once("message", (message) => {
  const reply = toTransferable(fromTransferable(message).mul(2));
  parentPort.postMessage(reply, [reply.buffer]);
});
