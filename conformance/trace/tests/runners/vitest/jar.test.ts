import { describe, expect, it, test } from "vitest";

function lid(): number {
  return 64; // [JAR-HELPER]
}

// [JAR-PASS]
test("fits", () => {
  expect(lid()).toBe(64);
});

test("seals", () => {
  expect(lid()).toBe(65); // [JAR-FAIL]
});

/** [JAR-SKIP] */
test.skip("turns", () => {
  expect(lid()).toBe(64);
});

describe("a label", () => {
  // [JAR-NESTED]
  it("seals", () => {
    expect(lid()).toBe(64);
  });
});

// [JAR-EACH]
test.each([1, 2])("stacks %i high", (size) => {
  expect(size).toBe(1);
});
