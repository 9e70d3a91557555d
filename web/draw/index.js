/** @import * as Api from "./index.js" */
import { listed, nameOf, plainText } from "./facts/words.js";
import { subjectOf } from "./options.js";
import { standaloneScene } from "./svg/scene.js";
import { serialize } from "./svg/serialize.js";
import { textOf } from "./text.js";

export { elementsOf } from "./facts/values.js";
export { byteSize, tuple } from "./facts/words.js";
export { record } from "./recording/record.js";
export { Recorder } from "./recording/recorder.js";

/** @type {typeof Api.toSvg} */
export function toSvg(source, options) {
  const { step, settings } = subjectOf("toSvg", source, options);
  const names = plainText(listed(step.tensors.map((tensor) => nameOf(tensor))));
  return serialize(standaloneScene(step, settings, names ? `${names} in memory` : "No tensors"));
}

/** @type {typeof Api.toText} */
export function toText(source, options) {
  const { step, settings } = subjectOf("toText", source, options);
  return textOf(step, settings);
}
