import { Halt } from "./errors.ts";

/** What one run may use. Each is a count, never a time, so a script stops at the same place anywhere. */
export const limits = {
  sourceLength: 100_000,
  /** Statements on the timeline. Later ones run too, and only the outermost of them get a step. */
  steps: 2_000,
  /** Python expressions evaluated, and items of Python lists visited. */
  operations: 10_000_000,
  callDepth: 120,
  nesting: 200,
  /** Items in a list, or characters in a string. */
  length: 100_000,
  integerBits: 4_096,
  /** Tensor elements read and written. */
  elements: 200_000_000,
  tensorBytes: 128 * 2 ** 20,
  liveTensors: 5_000,
  outputLength: 50_000,
};

export function overLimit(limit: number, what: string, advice: string): Halt {
  const count = limit.toLocaleString("en-US");
  return new Halt("Limit", `The playground stops at ${count} ${what}. ${advice}`);
}

export function checkLength(length: number | bigint): void {
  if (length > limits.length) {
    throw overLimit(limits.length, "items in a list or string", "Use a tensor, or fewer items.");
  }
}

let operations = 0;

export function resetOperations(): void {
  operations = 0;
}

export function spendOperations(count = 1): void {
  operations += count;
  if (operations > limits.operations) {
    throw overLimit(
      limits.operations,
      "Python operations",
      "Do less in Python, and more with tensors.",
    );
  }
}
