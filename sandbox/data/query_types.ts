export const STATISTICS = ["sum", "mean", "median", "stdev", "min", "max", "count"] as const;
export type Statistic = typeof STATISTICS[number];

export const TESTS = ["equals", "not", "contains", "above", "below", "at_least", "at_most", "during"] as const;

/**
 * Without a column, the one column that the test can apply to is meant: the one that holds the value, the date
 * column for `during`, or the measured column for a comparison. `during` takes a month, a year or both.
 */
export interface Filter {
  readonly column?: string;
  readonly test: typeof TESTS[number];
  readonly value: string;
}

/**
 * A question about a file. With no `stat`, `by`, `top` or `bottom`, it gives the column's values, or else the rows
 * that pass the filters.
 */
export interface Query {
  /** What is measured in a file that is not a table. `count` of a table without a column counts its rows. */
  readonly unit?: "numbers" | "lines" | "filled_lines";
  readonly stat?: Statistic;
  readonly column?: string;
  /** A second column that multiplies `column`, row by row. */
  readonly times?: string;
  readonly where?: readonly Filter[];
  /** A column, or `month` or `year` of the date column. */
  readonly by?: string;
  /** Keeps the rows, groups or numbers with the largest or smallest values. */
  readonly top?: number;
  readonly bottom?: number;
}

export type QueryData =
  | { readonly kind: "number"; readonly digits: string }
  | { readonly kind: "numbers"; readonly values: readonly string[] }
  | { readonly kind: "table"; readonly columns: readonly string[]; readonly rows: readonly (readonly string[])[] };

export interface QueryAnswer {
  readonly data: QueryData;
  /** The query with every column, filter column and value spelled as the file spells it. */
  readonly resolved: Query;
  /** What was left out, and why. */
  readonly notes: readonly string[];
  /** With a mean or a standard deviation: the exact sums behind it, so that several files can be pooled. */
  readonly moments?: Moments;
}

export interface Moments {
  readonly count: number;
  readonly sum: string;
  /** The sum of the squares, with a standard deviation. */
  readonly squares?: string;
}

/** A table's header, or the labels of a list of amounts, from a look at the start of the file. */
export interface TableOutline {
  readonly columns: readonly {
    readonly name: string;
    readonly holds: "number" | "date" | "text";
    /** Distinct cells of a text column. */
    readonly values: readonly string[];
  }[];
}
