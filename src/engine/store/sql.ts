export type SqlValue = string | number | bigint | Uint8Array | null;

export interface Statement {
  sql: string;
  values: SqlValue[];
}

/** A statement whose interpolated values are bound, never spliced in. */
export function sql(parts: TemplateStringsArray, ...values: SqlValue[]): Statement {
  return { sql: parts.join('?'), values };
}
