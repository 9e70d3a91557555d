// matplotlib. The page has no plots, and a script that makes one beside its real work should go on.
import type { Environment } from "../environment.ts";
import { unsupported } from "../errors.ts";
import { functions, Module } from "../natives.ts";
import { int, PyObject, Tuple, type Value } from "../values.ts";

/** The calls that only draw or decorate. Any other may give data, and is refused. */
const DRAWS =
  /^(plot|scatter|bar|barh|hist|imshow|matshow|semilog[xy]|loglog|errorbar|fill_between|contourf?|pcolormesh|ax[hv]line|text|annotate|colorbar|legend|grid|axis|(sup)?title|[xy](label|lim|ticks|scale)|set|set_\w+|tight_layout|subplots_adjust|show|savefig|close|clf|figure|gc[af]|(add_)?subplot)$/;

/** pyplot itself, a figure, or one of its axes. */
class Canvas extends PyObject {
  readonly typeName = "matplotlib";
  constructor(private readonly note: Environment["note"]) {
    super();
  }

  override attribute(name: string): Value | undefined {
    const skip = () => {
      this.note("The playground draws no plots, so it skips this.");
      return /^(figure|gc[af]|(add_)?subplot)$/.test(name) ? this : null;
    };
    if (DRAWS.test(name)) return functions({ [`${name}(*args, **options)`]: skip })[name];
    if (name !== "subplots") return undefined;
    return functions({
      "subplots(nrows=1, ncols=1, **options)": (rows, columns) => {
        skip();
        const shape = [int(rows), int(columns)].filter((count) => count > 1);
        return new Tuple([this, shape.length > 0 ? new Grid(this, shape) : this]);
      },
    }).subplots;
  }
}

/** The array of axes that `subplots` gives. */
class Grid extends PyObject {
  readonly typeName = "matplotlib's array of axes";
  constructor(
    private readonly axes: Canvas,
    private readonly shape: number[],
  ) {
    super();
  }

  override length = () => this.shape[0];
  override item(key: Value): Value {
    const indices = key instanceof Tuple ? key.items : [key];
    if (indices.some((index) => typeof index !== "bigint"))
      throw unsupported(`a slice of ${this.typeName}`);
    const rest = this.shape.slice(indices.length);
    return rest.length > 0 ? new Grid(this.axes, rest) : this.axes;
  }
  override *iterate(): Iterable<Value> {
    for (let at = 0; at < this.length(); at++) yield this.item(0n);
  }
  override attribute(name: string): Value | undefined {
    const flat = new Grid(this.axes, [this.shape.reduce((a, b) => a * b)]);
    return name === "flat" ? flat : functions({ "flatten|ravel()": () => flat })[name];
  }
}

export const matplotlibModule = ({ note }: Environment) =>
  new Module("matplotlib", {
    pyplot: new Canvas(note),
    ...functions({ "use(backend)": () => null }),
  });
