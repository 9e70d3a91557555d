// The losses.
import { PyError, runtimeError, valueError } from "../../../../python/errors.ts";
import { cast } from "../../../common/convert.ts";
import * as sw from "../../../common/core.ts";
import { isInexact } from "../../../common/dtypes.ts";
import { refuseIf, reworded } from "../../../common/errors.ts";
import { type Row, row } from "../../../common/table.ts";
import { xlogy } from "../../../formulas/elementwise.ts";
import { arranged, orderOf, sameInts } from "../../../formulas/layout.ts";
import { scalarTypeName } from "../../dtypes.ts";
import { softplus } from "./activations.ts";
import { cosineSimilarity, pairwiseDistance } from "./normalization.ts";
import { listText, nn, recordedAs, saving } from "./shared.ts";

type Tensor = sw.Tensor;
type Reduction = "none" | "mean" | "sum";

/** The last arguments of most losses. The first two are an older way to give the third. */
const REDUCING = "size_average: bool=None, reduce: bool=None, reduction: str='mean'";
type Reducing = [sizeAverage: boolean | null, reduces: boolean | null, reduction: string];

function reductionOf(...[sizeAverage, reduces, reduction]: Reducing): Reduction {
  if (reduces === false) return "none";
  if (sizeAverage !== null || reduces !== null) return sizeAverage === false ? "sum" : "mean";
  if (reduction === "none" || reduction === "mean" || reduction === "sum") return reduction;
  throw valueError(`${reduction} is not a valid value for reduction`);
}

const reduced = (losses: Tensor, reduction: Reduction) =>
  reduction === "none" ? losses : losses[reduction]();

/** For a loss that PyTorch too makes of other ops. `last` is the one before the reduction. */
const composed = (last: string, losses: Tensor, reduction: Reduction) =>
  recordedAs(reduction === "none" ? last : reduction, reduced(losses, reduction));

const sizeText = (x: Tensor) => `torch.Size(${listText(x.shape)})`;

function checkLabels(scores: Tensor, labels: Tensor, ignored: number): void {
  if (scores.ndim > 1 && labels.ndim > 0 && labels.shape[0] !== scores.shape[0]) {
    throw valueError(
      `Expected input batch_size (${scores.shape[0]}) to match target batch_size (${labels.shape[0]}).`,
    );
  }
  if (scores.ndim === 2 && labels.ndim === 0) {
    throw valueError(
      `Expected input batch_size (${scores.shape[0]}) to match target batch_size (0).`,
    );
  }
  if (scores.ndim <= 2 && labels.ndim > 1) {
    throw runtimeError("0D or 1D target tensor expected, multi-target not supported");
  }
  if (!sameInts(labels.shape, scores.shape.toSpliced(classDim(scores), 1))) {
    refuseIf(
      scores.ndim === 1 && labels.numel === 1,
      "a batch of one label for scores with no batch",
    );
    const type = scores.ndim === 1 ? "ValueError" : "RuntimeError";
    throw reworded(
      new PyError(
        type,
        `Expected target size to be that of ${sizeText(scores)} without the classes, got ${sizeText(labels)}`,
      ),
    );
  }
  if (labels.dtype !== "int64" && labels.dtype !== "uint8") {
    const found = scalarTypeName(labels.dtype);
    const error = runtimeError(`expected target dtype to be Long or Byte, but got ${found}`);
    throw scores.ndim > 2 ? reworded(error) : error;
  }
  if (labels.device === "meta") return;
  const classes = scores.shape[classDim(scores)];
  const wide = labels.to("int64");
  const strays = wide.maskedSelect(
    wide.lt(0).logicalOr(wide.ge(classes)).logicalAnd(wide.ne(ignored)),
  );
  if (strays.numel > 0)
    throw new PyError("IndexError", `Target ${strays.get(0)} is out of bounds.`);
}

const classDim = (scores: Tensor) => Math.min(1, scores.ndim - 1);

const likelihoodNode = ({ ndim }: Tensor, reduction: Reduction) =>
  ndim <= 2 ? "NllLoss" : ndim !== 4 && reduction === "none" ? "View" : "NllLoss2D";

function negativeLogLikelihood(
  logs: Tensor,
  labels: Tensor,
  weight: Tensor | null,
  ignored: number,
  reduction: Reduction,
) {
  checkLabels(logs, labels, ignored);
  const dim = classDim(logs);
  const counts = labels.to("int64").ne(ignored);
  const classes = sw.where(counts, labels.to("int64"), 0);
  const shares = sw.where(counts, weight ? weight.index(classes) : counts.to(logs.dtype), 0);
  const losses = sw
    .where(counts, logs.gather(dim, classes.unsqueeze(dim)).select(dim, 0).neg(), 0)
    .mul(shares);
  const loss = reduction === "mean" ? losses.sum().div(shares.sum()) : reduced(losses, reduction);
  return recordedAs(likelihoodNode(logs, reduction), saving(arranged(loss), logs, labels, weight));
}

function checkLike(x: Tensor, other: Tensor | null): void {
  if (!other || other.dtype === x.dtype) return;
  throw reworded(
    runtimeError(
      `Found dtype ${scalarTypeName(other.dtype)} but expected ${scalarTypeName(x.dtype)}`,
    ),
  );
}

/** Quadratic within `width` of 0, and of slope 1 beyond. */
function smoothAbs(a: Tensor, b: Tensor, width: number): Tensor {
  const size = a.sub(b).abs();
  return width === 0
    ? size
    : sw.where(size.lt(width), size.square().div(2 * width), size.sub(width / 2));
}

const PAIR = "input: Tensor, target: Tensor";
const CLASSES =
  `${PAIR}, weight: Tensor=None, size_average: bool=None, ignore_index: int=-100, reduce: bool=None, reduction: str='mean'` as const;

export const lossRows: Row[] = [
  row("maps", `mse_loss(${PAIR}, ${REDUCING})`, (a, b, ...how) => {
    const loss = nn.mseLoss(a, b, { reduction: reductionOf(...how) });
    return loss.ndim > 1 && sameInts(loss.shape, a.shape) ? arranged(loss, orderOf(a)) : loss;
  }),
  row("maps", `l1_loss(${PAIR}, ${REDUCING})`, (a, b, ...how) =>
    composed("Abs", a.sub(b).abs(), reductionOf(...how)),
  ),
  row(
    "maps",
    `smooth_l1_loss(${PAIR}, ${REDUCING}, beta: float=1)`,
    (a, b, sizeAverage, reduces, reduction, beta) =>
      saving(reduced(smoothAbs(a, b, beta), reductionOf(sizeAverage, reduces, reduction)), a, b),
  ),
  row(
    "maps",
    `huber_loss(${PAIR}, reduction: str='mean', delta: float=1)`,
    (a, b, reduction, delta) =>
      saving(reduced(smoothAbs(a, b, delta).mul(delta), reductionOf(null, null, reduction)), a, b),
  ),
  row("maps", `nll_loss(${CLASSES})`, (logs, labels, weight, sizeAverage, ignored, ...how) => {
    checkLike(logs, weight);
    return negativeLogLikelihood(logs, labels, weight, ignored, reductionOf(sizeAverage, ...how));
  }),
  row(
    "maps",
    `cross_entropy(${CLASSES}, label_smoothing: float=0)`,
    (logits, labels, weight, sizeAverage, ignoreIndex, reduces, given, labelSmoothing) => {
      const reduction = reductionOf(sizeAverage, reduces, given);
      const areChances = sameInts(logits.shape, labels.shape);
      if (areChances && !isInexact(labels.dtype)) {
        throw runtimeError(
          `Expected floating point type for target with class probabilities, got ${scalarTypeName(labels.dtype)}`,
        );
      }
      if (!isInexact(logits.dtype)) {
        throw reworded(
          new PyError(
            "NotImplementedError",
            `cross_entropy takes floating scores, not ${logits.dtype}`,
          ),
        );
      }
      if (!areChances) checkLabels(logits, labels, ignoreIndex);
      checkLike(logits, weight);
      const loss = nn.crossEntropy(logits, labels, {
        weight,
        reduction,
        ignoreIndex,
        labelSmoothing,
      });
      if (areChances) return recordedAs(reduction === "mean" ? "Div1" : "Neg", loss);
      return recordedAs(labelSmoothing > 0 ? "Add" : likelihoodNode(logits, reduction), loss);
    },
  ),
  row(
    "maps",
    `binary_cross_entropy(${PAIR}, weight: Tensor=None, ${REDUCING})`,
    (p, target, weight, ...how) => {
      if (!sameInts(p.shape, target.shape)) {
        throw valueError(
          `Using a target size (${sizeText(target)}) that is different to the input size (${sizeText(p)}) is deprecated. Please ensure they have the same size.`,
        );
      }
      checkLike(p, target);
      for (const [name, x] of Object.entries({ input: p, target })) {
        if (x.device === "meta" || x.ge(0).logicalAnd(x.le(1)).all().item()) continue;
        throw runtimeError(`all elements of ${name} should be between 0 and 1`);
      }
      const reduction = reductionOf(...how);
      if (!weight) return nn.binaryCrossEntropy(p, target, { reduction });
      return reduced(
        nn.binaryCrossEntropy(p, target, { reduction: "none" }).mul(weight),
        reduction,
      );
    },
  ),
  row(
    "maps",
    `binary_cross_entropy_with_logits(${PAIR}, weight: Tensor=None, ${REDUCING}, pos_weight: Tensor=None)`,
    (x, target, weight, sizeAverage, reduces, reduction, positive) => {
      if (!sameInts(x.shape, target.shape)) {
        throw valueError(
          `Target size (${sizeText(target)}) must be the same as input size (${sizeText(x)})`,
        );
      }
      if (!isInexact(target.dtype)) {
        throw reworded(
          runtimeError(
            `result type Float can't be cast to the desired output type ${scalarTypeName(target.dtype)}`,
          ),
        );
      }
      const ifTrue = softplus(x.neg()).mul(positive ? target.mul(positive) : target);
      const losses = softplus(x).mul(target.neg().add(1)).add(ifTrue);
      const loss = reduced(
        weight ? losses.mul(weight) : losses,
        reductionOf(sizeAverage, reduces, reduction),
      );
      return saving(cast(loss, target.dtype), x, target);
    },
  ),
  row(
    "maps",
    `kl_div(${PAIR}, ${REDUCING}, log_target: bool=False)`,
    (logs, target, sizeAverage, reduces, given, isLog) => {
      const losses = isLog
        ? target.exp().mul(target.sub(logs))
        : xlogy(target, target).sub(target.mul(logs));
      if (given === "batchmean") return recordedAs("Div", losses.sum().div(logs.shape[0] ?? 1));
      return composed(isLog ? "Mul" : "Sub", losses, reductionOf(sizeAverage, reduces, given));
    },
  ),
  row("maps", `soft_margin_loss(${PAIR}, ${REDUCING})`, (x, signs, ...how) =>
    saving(reduced(softplus(x.mul(signs).neg()), reductionOf(...how)), x, signs),
  ),
  row(
    "maps",
    `multilabel_soft_margin_loss(${PAIR}, weight: Tensor=None, ${REDUCING})`,
    (x, target, weight, ...how) => {
      const losses = softplus(x).sub(x.mul(target));
      return composed("Div", (weight ? losses.mul(weight) : losses).mean(-1), reductionOf(...how));
    },
  ),
  row(
    "maps",
    `hinge_embedding_loss(${PAIR}, margin: float=1, ${REDUCING})`,
    (x, signs, margin, ...how) => {
      const apart = sw.where(signs.ne(1), hinge(x.neg().add(margin)), 0);
      return composed("Add", apart.add(sw.where(signs.ne(-1), x, 0)), reductionOf(...how));
    },
  ),
  row(
    "maps",
    `margin_ranking_loss(input1: Tensor, input2: Tensor, target: Tensor, margin: float=0, ${REDUCING})`,
    (a, b, signs, margin, ...how) =>
      composed("ClampMin", hinge(b.sub(a).mul(signs).add(margin)), reductionOf(...how)),
  ),
  row(
    "maps",
    `cosine_embedding_loss(input1: Tensor, input2: Tensor, target: Tensor, margin: float=0, ${REDUCING})`,
    (a, b, signs, margin, ...how) => {
      const cosines = cosineSimilarity(a, b, -1, 1e-6);
      const apart = sw.where(signs.eq(-1), hinge(cosines.sub(margin)), 0);
      return composed(
        "Add",
        sw.where(signs.eq(1), cosines.neg().add(1), apart),
        reductionOf(...how),
      );
    },
  ),
  row(
    "maps",
    `triplet_margin_loss(anchor: Tensor, positive: Tensor, negative: Tensor, margin: float=1, p: float=2, eps: float=1e-06, swap: bool=False, ${REDUCING})`,
    (anchor, positive, negative, margin, p, eps, swaps, ...how) => {
      const distance = (a: Tensor, b: Tensor) => pairwiseDistance(a, b, p, eps);
      const far = distance(anchor, negative);
      const nearest = swaps ? far.minimum(distance(positive, negative)) : far;
      return composed(
        "ClampMin",
        hinge(distance(anchor, positive).add(margin).sub(nearest)),
        reductionOf(...how),
      );
    },
  ),
];

const hinge = (x: Tensor) => sw.where(x.lt(0), 0, x);
