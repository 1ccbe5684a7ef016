import type { TSchema } from 'typebox';
import { Check, Errors } from 'typebox/value';

/** Stands in for TypeBox's `Compile`: for a schema that checks one file, compiling costs more than it saves. */
export function Compile(schema: TSchema): { Check(value: unknown): boolean; Errors(value: unknown): unknown[] } {
  return { Check: (value) => Check(schema, value), Errors: (value) => Errors(schema, value) };
}
