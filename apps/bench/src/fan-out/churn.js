// @ts-check

const PASSES = 200_000;
const INVERSE_OF_THREE = 0xaaaaaaab | 0;

/**
 * Arithmetic that touches no memory. It multiplies by 3 and then by 3's inverse, modulo
 * 2³², so it returns `n` only if both halves were done in full, and the tally checks it.
 * @param {number} n
 * @returns {number}
 */
export function churn(n) {
  let value = n;
  for (let pass = 0; pass < PASSES; pass++) value = Math.imul(value, 3);
  for (let pass = 0; pass < PASSES; pass++) value = Math.imul(value, INVERSE_OF_THREE);
  return value;
}
