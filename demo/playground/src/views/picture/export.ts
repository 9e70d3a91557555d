// Saves the picture as a file that stands alone.
const SVG = "http://www.w3.org/2000/svg";
const MARGIN = 12;
const PNG_SCALE = 3;
const MAX_PNG_SIDE = 8000;
const STYLES = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-opacity",
  "stroke-width",
  "stroke-dasharray",
  "stroke-linecap",
  "stroke-linejoin",
  "paint-order",
  "font-family",
  "font-size",
  "font-weight",
  "text-anchor",
  "image-rendering",
];

/** A copy with its styles written out, since slide programs know no CSS variables. */
function standalone(picture: SVGSVGElement): SVGSVGElement {
  const copy = picture.cloneNode(true) as SVGSVGElement;
  const originals = picture.querySelectorAll("*");
  for (const [at, element] of copy.querySelectorAll("*").entries()) {
    for (const name of ["class", "tabindex", "role"]) element.removeAttribute(name);
    if (element.tagName === "g") continue;
    const style = getComputedStyle(originals[at]);
    for (const name of STYLES) element.setAttribute(name, style.getPropertyValue(name));
  }
  const [width, height] = [picture.viewBox.baseVal.width, picture.viewBox.baseVal.height].map(
    (side) => Math.ceil(side) + 2 * MARGIN,
  );
  const create = (tag: string, attributes: Record<string, string | number>) => {
    const element = document.createElementNS(SVG, tag);
    for (const [name, value] of Object.entries(attributes))
      element.setAttribute(name, String(value));
    return element;
  };
  const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]);
  const fonts = create("style", {});
  fonts.textContent = rules
    .filter((rule) => rule instanceof CSSFontFaceRule)
    .map((rule) => rule.cssText)
    .join("\n");
  const paper = create("rect", {
    x: -MARGIN,
    y: -MARGIN,
    width,
    height,
    fill: getComputedStyle(document.body).backgroundColor,
  });
  const svg = create("svg", { viewBox: `${-MARGIN} ${-MARGIN} ${width} ${height}`, width, height });
  svg.append(fonts, paper, ...copy.children);
  return svg as SVGSVGElement;
}

async function toPng(svgAddress: string): Promise<string> {
  const image = Object.assign(new Image(), { src: svgAddress });
  await image.decode();
  const scale = Math.min(PNG_SCALE, MAX_PNG_SIDE / Math.max(image.width, image.height));
  const canvas = Object.assign(document.createElement("canvas"), {
    width: image.width * scale,
    height: image.height * scale,
  });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL();
}

export async function savePicture(format: "svg" | "png"): Promise<void> {
  const picture = document.querySelector<SVGSVGElement>("svg.picture");
  if (!picture) return;
  const text = new XMLSerializer().serializeToString(standalone(picture));
  const svg = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(text)}`;
  const href = format === "svg" ? svg : await toPng(svg);
  Object.assign(document.createElement("a"), { href, download: `stridewise.${format}` }).click();
}
