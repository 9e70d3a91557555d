import assert from "node:assert/strict";
import fc from "fast-check";
import { PNG } from "pngjs";
import * as sw from "stridewise";
import { record, toSvg, toText } from "stridewise/draw";
import { counting, DTYPES, forAll, scopedTest, throwsCode } from "../support/index.js";
import { viewOf, views, WRITES } from "../support/random-writes.js";
import { parseSvg } from "./svg.js";

const picture = (source, options) => parseSvg(toSvg(source, options));
const meta = (...shape) => sw.empty(shape, { device: "meta" });
const sorted = (numbers) => [...numbers].sort((a, b) => a - b);
const dimsOf = (node) => node.all("axis").map(({ attributes }) => Number(attributes["data-dim"]));

function pixelsOf(node) {
  const { href } = node.descendants.find(({ tag }) => tag === "image").attributes;
  return PNG.sync.read(Buffer.from(href.split(",")[1], "base64"));
}

/** Any layout within `slots`, with gaps, repeats, overlaps and reversals. */
const layoutsIn = (slots, largest) =>
  fc
    .array(fc.tuple(fc.integer({ min: 1, max: largest }), fc.integer({ min: -9, max: 9 })), {
      maxLength: 4,
    })
    .map((axes) => ({
      shape: axes.map(([size]) => size),
      strides: axes.map(([, stride]) => stride),
      offset: axes.reduce((sum, [size, stride]) => sum + (size - 1) * Math.max(0, -stride), 0),
    }))
    .filter((layout) => Math.max(...sw.addressesOf(layout)) < slots);

scopedTest("a tensor and its transpose are drawn on one storage", () => {
  const x = counting(2, 3);
  const drawn = picture({ x, t: x.T });
  assert.equal(drawn.all("panel").length, 1);
  assert.deepEqual(drawn.card("t").texts("fact"), ["(3, 2)", "(1, 3)", "0"]);
  assert.deepEqual(drawn.card("t").texts("cell"), ["0", "3", "1", "4", "2", "5"]);
  assert.match(
    toText({ x, t: x.T }),
    /t: float32, shape \(3, 2\), strides \(1, 3\), offset 0, not/,
  );
});

scopedTest("a chosen cell shows its address and lights its aliases", () => {
  const x = counting(2, 3);
  const tensors = { x, back: x.flip([1]) };
  const selection = { tensor: "back", index: [1, 0] };
  const sum = /back\[1, 0\] \(holds 5\) → 2 \+ 1×3 \+ 0×\(-1\) = slot 5 \(byte 20\)/;
  assert.match(toText(tensors, { selection }), sum);
  const drawn = picture(tensors, { selection });
  assert.match(drawn.text, /Reached by x\[1, 2\] back\[1, 0\]/);
  assert.deepEqual(drawn.card("x").texts("lit"), ["5"]);
});

scopedTest("every drawn address is the one at which the core finds that element", () => {
  const check = (slots) => (layout, width) => {
    // Each value is the number of its slot.
    const { shape, strides, offset } = layout;
    const x = sw.arange(slots, { dtype: "int32" }).asStrided(shape, strides, offset);
    const last = shape.map((size) => size - 1);
    const drawn = picture({ x }, { width, selection: { tensor: "x", index: last } });
    const labelled = drawn.descendants.filter(({ attributes }) => "data-index" in attributes);
    for (const { attributes, text } of labelled) {
      const index = attributes["data-index"].split(",").filter(Boolean).map(Number);
      assert.equal(Number(attributes["data-slot"]), x.get(...index));
      assert.equal(Number(text), x.get(...index));
    }
    assert.match(drawn.text, new RegExp(`slot\\s+${x.get(...last)}\\s+\\(byte`));
  };
  const widths = fc.integer({ min: 280, max: 1400 });
  forAll([layoutsIn(48, 4), widths], check(48), 60);
  forAll([layoutsIn(900, 9), widths], check(900), 40);
});

scopedTest("the marked slots are exactly those that were written", () => {
  const check = (steps, name, seed) => {
    const storage = sw.arange(1, 121, 1);
    const x = viewOf(storage, steps);
    const write = WRITES[name](x, seed);
    const run = record(() => void write(), { storage, x });
    const changed = storage.toArray().flatMap((value, slot) => (value === slot + 1 ? [] : slot));
    const drawn = picture(run, { width: 4000 });
    assert.deepEqual(drawn.all("strip")[0].marked("slot"), changed);
    assert.deepEqual(sorted(drawn.card("x").marked("cell")), changed);
  };
  forAll([views, fc.constantFrom(...Object.keys(WRITES)), fc.nat(999)], check, 60);
});

scopedTest("the read order visits each source element once, inside its storage", () => {
  const check = ({ shape, strides, offset }, dtype) => {
    const x = sw.zeros([200], { dtype }).asStrided(shape, strides, offset);
    fc.pre(x.numel <= 512);
    const [{ copies }] = record(() => ({ y: x.clone() }), { x }).steps;
    assert.deepEqual(sorted(copies[0].order.source), sorted(sw.addressesOf(x)));
  };
  forAll([layoutsIn(200, 12), fc.constantFrom(...DTYPES)], check);
});

scopedTest("the diagram nests the axes in memory order, with no values", () => {
  const planar = meta(8, 3, 224, 224);
  const packed = meta(8, 224, 224, 3).permute(0, 3, 1, 2);
  const drawn = picture({ planar, packed });
  assert.deepEqual(dimsOf(drawn.card("planar")), [0, 1, 2, 3]);
  assert.deepEqual(dimsOf(drawn.card("packed")), [0, 2, 3, 1]);
  const zoom = drawn.card("packed").all("slot").slice(0, 4);
  assert.deepEqual(
    zoom.map(({ attributes }) => attributes["data-index"]),
    ["0,0,0,0", "0,1,0,0", "0,2,0,0", "0,0,0,1"],
  );
});

scopedTest("the diagram names gaps, repeats, reversals and overlaps", () => {
  const x = meta(100, 100);
  for (const [view, remark] of [
    [x.slice(":, :60"), /gap 40/],
    [x.slice("0").expand([7, 100]), /repeats/],
    [x.flip([0]), /reversed/],
    [x.slice("0").unfold(0, 5, 2), /overlaps/],
  ]) {
    assert.match(picture({ view }).texts("diagram")[0], remark);
    assert.match(toText({ view }), remark);
  }
});

scopedTest("a refused view and a rearrange point at the axes that cannot merge", () => {
  const heads = meta(8, 12, 197, 64);
  const explain = (fn) => picture(record(fn, { heads })).all("explanation")[0];
  const blamed = (node) =>
    node.all("axis").flatMap((axis) => (axis.all("clashing").length ? axis.text.trim()[0] : []));
  const refused = explain(() => void heads.transpose(1, 2).view([8, 197, 768]));
  assert.deepEqual(blamed(refused), ["2", "3"]);
  const merged = explain(() => ({ y: heads.rearrange("b h n d -> b n (h d)") }));
  assert.deepEqual(blamed(merged), ["h", "d"]);
  assert.match(explain(() => ({ y: heads.rearrange("b h n d -> (b h) n d") })).text, /is a view/);
});

scopedTest("a transposing kernel touches fewer cache lines than a plain loop", () => {
  const t = sw.zeros([256, 256]).T;
  const drawn = picture(record(() => ({ y: t.contiguous() }), { t }));
  const [loop, kernel] = drawn.texts("traffic").map((text) => text.match(/\d+/g).map(Number));
  assert.deepEqual(loop, [136, 128, 8]);
  assert.ok(kernel[0] < loop[0] / 2);
  assert.equal(drawn.all("tile-order").length, 2);
});

scopedTest("a large strided copy_ is explained as well as marked", () => {
  const [x, y] = [sw.zeros([64, 64]), sw.zeros([64, 64])];
  const drawn = picture(record(() => void y.copy_(x.T), { x, y }));
  assert.match(drawn.texts("explanation")[0], /copy_\s+reads storage 1/);
  assert.ok(drawn.card("y").all("written").length > 0);
});

scopedTest("a small copy has its cache lines on the strip", () => {
  const x = counting(5, 8);
  const drawn = picture(
    record(() => ({ y: x.T.contiguous() }), { x }),
    { width: 1600 },
  );
  assert.match(drawn.texts("cache-lines")[0], /^line 0\s+line 1\s+line 2$/);
});

scopedTest("a write to one column of a tall matrix is outlined from top to bottom", () => {
  const x = sw.zeros([5000, 400], { dtype: "uint8" });
  const run = record(() => void x.select(1, 205).fill_(1), { x });
  const [{ attributes }] = picture(run).card("x").all("written")[0].children;
  const heights = Array.from(attributes.d.matchAll(/M\S+ ([\d.]+)/g), ([, y]) => Number(y));
  assert.deepEqual([Math.min(...heights), Math.max(...heights)], [0, 120]);
});

scopedTest("a slot has one colour in all the tensors of its storage", () => {
  const x = counting(20, 20);
  const drawn = picture({ x, h: x.slice(":10") }, { width: 500 });
  const [whole, half] = ["x", "h"].map((name) => pixelsOf(drawn.card(name)).data);
  assert.deepEqual(half, whole.subarray(0, half.length));
  assert.match(drawn.texts("legend")[0], /^0\s+399$/);
  assert.deepEqual(
    drawn.all("lane").map((lane) => lane.all("coverage").length),
    [1, 1],
  );
});

scopedTest("the legend gives the true range, or says that it is a sample's", () => {
  const legendOf = (x) => picture({ x }).texts("legend")[0].split(/\s+/);
  for (const dtype of ["float32", "float16", "bfloat16", "int64"]) {
    const sparse = sw.zeros([300, 300], { dtype });
    sparse.set("150, 77", 7);
    sparse.set("3, 1", -2);
    assert.deepEqual(legendOf(sparse), ["-2", "7"]);
  }
  assert.deepEqual(legendOf(sw.ones([2 ** 22 + 1], { dtype: "uint8" })), ["≈1", "≈1"]);
});

scopedTest("only a dense batch with dim 1 innermost is called channels-last", () => {
  const isCalledSo = (x) => picture({ x }).text.includes("channels-last");
  const images = meta(8, 32, 32, 3).permute([0, 3, 1, 2]);
  const volumes = meta(1, 4, 4, 4, 3).permute([0, 4, 1, 2, 3]);
  assert.deepEqual([images, volumes].map(isCalledSo), [true, true]);
  const others = [
    images.contiguous(),
    images.transpose(2, 3),
    images.slice("::2"),
    images.flip([1]),
    meta(3, 4).T,
  ];
  assert.deepEqual(others.filter(isCalledSo), []);
});

scopedTest("the lane of a tensor of rank 0 has no blank chip", () => {
  assert.match(picture({ x: sw.tensor(5) }).texts("lane")[0], /\(\)/);
});

scopedTest("text gives the values of any small tensor, and parts the columns that wrap", () => {
  assert.match(toText({ x: counting(2, 2, 2) }), /\[0\] +0 +1\n +2 +3\n +\[1\] +4 +5\n +6 +7\n/);
  assert.match(toText({ x: counting(10, 10) }), /90 +91 .* 99\n/);
  assert.match(toText({ x: counting(2, 30) }), / 52 +53\n\n +24 +25 /);
});

scopedTest("height x width x 3 floats are drawn as a picture", () => {
  const photo = sw.tensor([1, 0.2, 0]).expand([30, 40, 3]).contiguous();
  const { width, height, data } = pixelsOf(picture({ photo }).card("photo"));
  assert.deepEqual([height, width, ...data.subarray(0, 4)], [30, 40, 255, 51, 0, 255]);
});

scopedTest("any name stays text", () => {
  const x = counting(2);
  const nasty = fc.constantFrom(
    '"><script>',
    "]]>&amp;",
    "\x1b[2J",
    "\u202e",
    "\ud800",
    "\n",
    "\0",
  );
  const names = fc.array(fc.oneof(nasty, fc.string({ unit: "binary" })), { maxLength: 3 });
  const check = (parts) => {
    const name = parts.join("");
    const source = record(() => void x.add_(1), new Map([[name, x]]));
    const selection = { tensor: name, index: [0] };
    const svg = toSvg(source, { selection });
    assert.ok(svg.isWellFormed());
    assert.ok(!parseSvg(svg).descendants.some(({ tag }) => tag === "script"));
    assert.doesNotMatch(toText(source, { selection }), /(?!\n)[\p{Cc}\p{Bidi_Control}]/u);
  };
  forAll([names], check, 60);
  assert.equal(picture({ "<b>&": x }).texts("title")[0], "<b>&");
});

scopedTest("a picture's size is bounded, and its text is 11 px or more", () => {
  const one = sw.ones([1]);
  const cases = {
    huge: meta(2 ** 20, 2 ** 20, 2 ** 10),
    repeated: one.expand([2 ** 20, 2 ** 20]),
    deep: sw.zeros(Array(16).fill(2)),
    windows: sw.zeros([5000]).asStrided([999, 999, 999], [1, 2, 1]),
    noise: sw.randn([2, 3, 224, 224]),
    long: sw.randn([500_000]),
    empty: sw.zeros([2 ** 30, 0]),
    scalar: one.slice("0"),
    ["n".repeat(100_000)]: one,
    ...Object.fromEntries(DTYPES.map((dtype) => [dtype, sw.ones([300], { dtype })])),
  };
  for (const [name, tensor] of Object.entries(cases)) {
    for (const width of [280, 760]) {
      const index = tensor.shape.map((size) => size >> 1);
      const selection = tensor.numel > 0 ? { tensor: name, index } : null;
      const svg = toSvg({ [name]: tensor }, { width, selection });
      const { attributes, descendants } = parseSvg(svg);
      const label = name.slice(0, 10);
      assert.ok(svg.length < 150_000 && attributes.height < 2000, `${label}: ${svg.length}`);
      assert.doesNotMatch(svg.replace(/href="[^"]*"/g, ""), /NaN|Infinity|undefined/, label);
      assert.ok(descendants.every((node) => !(node.attributes["font-size"] < 11)));
    }
    assert.ok(toText({ [name]: tensor }).length < 4000);
  }
});

scopedTest("the theme and the width are chosen by options", () => {
  const x = counting(2);
  const ground = (theme) => picture({ x }, { theme }).children[1].attributes.fill;
  assert.ok(ground("dark") < "#3" && ground("light") > "#e");
  assert.equal(picture({ x }, { width: 400 }).attributes.width, "400");
});

scopedTest("bad input says what is wrong", () => {
  throwsCode(() => toSvg({ steps: [1] }), "ARGUMENT", /"steps" must be a tensor/);
  const x = counting(2);
  throwsCode(() => toSvg(x), "ARGUMENT", /named, as in \{x, t: x\.T\}/);
  throwsCode(() => toSvg({ x: [1] }), "ARGUMENT", /"x" must be a tensor/);
  throwsCode(() => toSvg({ x }, { width: 5 }), "ARGUMENT", /from 280 to 4000/);
  throwsCode(() => toSvg({ x }, { theme: "blue" }), "ARGUMENT", /light, dark/);
  throwsCode(() => toText({ x }, { selection: { tensor: "x", index: [2] } }), "INDEX", /\[2\]/);
  x.dispose();
  throwsCode(() => toSvg({ x }), "DISPOSED");
});

scopedTest("drawing changes nothing, and an observer hears nothing of it", () => {
  const w = sw.ones([30, 30], { requiresGrad: true });
  const tensors = { w, y: w.exp() };
  const heard = [];
  const stop = sw.observe(({ op }) => void heard.push(op));
  toSvg(tensors);
  toText(tensors);
  stop();
  assert.deepEqual([heard, w.version], [[], 0]);
});
