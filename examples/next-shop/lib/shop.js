import pg from "pg";

export const CENTS = new Map([["cap", 2000], ["boot", 31000], ["scarf", 4995]]);
export const database = new pg.Pool({ connectionString: process.env.DATABASE_URL });

export function amountOf(cents) {
  return { currency_code: "USD", value: (cents / 100).toFixed(2) };
}
