import { expect, test } from "vitest";

test("fits", () => {
  expect(0).toBe(64);
});
