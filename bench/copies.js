// Times the copy of a layout in each library, beside a memcpy of as many bytes as it writes.
/** @import { AnyLibrary, Contender, Layout, Row, ScalingRow } from "./types.js" */
import { maker, memcpy, race, repeating } from "./measure.js";
import { check, geometryOf, ITEM_BYTES, positionsOf, sampleValues } from "./model.js";

/** @type {(layout: Layout, libraries: AnyLibrary[]) => Promise<Row>} */
export async function timeCopy(layout, libraries) {
  const values = sampleValues(layout.dtype, layout.shape);
  const positions = positionsOf(layout);
  const { shape } = geometryOf(layout);
  const dense = sampleValues(layout.dtype, shape, 7);
  const expected = layout.into ? values.slice() : dense;
  for (let i = 0; i < positions.length; i++) {
    if (layout.into) expected[positions[i]] = dense[i];
    else expected[i] = values[positions[i]];
  }

  /** @type {Contender[]} */
  const contenders = [memcpy(positions.length * ITEM_BYTES[layout.to ?? layout.dtype])];
  /** @type {(() => void)[]} */
  const releases = [];
  for (const library of libraries) {
    /** @type {AnyLibrary["load"]} */
    const load = (...what) => {
      const array = library.load(...what);
      releases.push(() => library.release(array));
      return array;
    };
    /** @param {ArrayLike<number>} actual */
    const verify = (actual) => check(`${library.name}: ${layout.name}`, actual, expected);
    const base = load(values, layout.shape);
    if (layout.into) {
      for (const write of library.writes?.(base, layout, load(dense, shape)) ?? []) {
        write();
        verify(library.read(base));
        contenders.push(repeating(library.name, write));
      }
    } else {
      for (const copy of library.copies(base, layout)) {
        contenders.push(await maker(library, copy, verify));
      }
    }
  }
  const times = await race(contenders);
  for (const release of releases) release();
  return { name: layout.name, times };
}

/** @type {(layouts: Layout[], libraries: AnyLibrary[]) => Promise<Row[]>} */
export async function timeCopies(layouts, libraries) {
  const rows = [];
  for (const layout of layouts) rows.push(await timeCopy(layout, libraries));
  return rows;
}

/** @type {(layouts: Layout[], product: AnyLibrary) => Promise<ScalingRow[]>} */
export async function timeScaling(layouts, product) {
  const rows = [];
  for (const layout of layouts) {
    if (!layout.tenfold) continue;
    const small = await timeCopy(layout, [product]);
    const large = await timeCopy({ ...layout, shape: layout.tenfold }, [product]);
    rows.push({ name: layout.name, small: small.times, large: large.times });
  }
  return rows;
}
