import type { TSchema } from 'typebox';
import { Errors } from 'typebox/value';

const TYPE_NAMES: Record<string, string> = {
  array: 'a list',
  boolean: 'true or false',
  integer: 'a whole number',
  number: 'a number',
  object: 'an object',
  string: 'text',
};

export interface Problem {
  /** The keys that lead to the value at fault. */
  path: string[];
  message: string;
}

/** What is wrong with a value, in a person's words: one problem for each field at fault. */
export function problemsWith(schema: TSchema, value: unknown): Problem[] {
  const problems = new Map<string, Problem>();
  const add = (path: string[], message: string): void => {
    problems.set(path.join('.'), { path, message: `${path.join('.') || 'the input'} ${message}` });
  };
  for (const error of Errors(schema, value)) {
    const path = error.instancePath.split('/').slice(1);
    if (error.keyword === 'required') {
      for (const name of error.params.requiredProperties) add([...path, name], 'is required');
    } else if (error.keyword === 'additionalProperties') {
      const known = Object.keys(schemaAt(schema, path)?.properties ?? {});
      const hint = known.length ? ` (known: ${known.join(', ')})` : '';
      for (const name of error.params.additionalProperties) add([...path, name], `is not known${hint}`);
    } else if (error.keyword === 'enum') {
      add(path, `must be one of: ${error.params.allowedValues.join(', ')}`);
    } else if (error.keyword === 'type') {
      add(path, `must be ${TYPE_NAMES[String(error.params.type)] ?? error.params.type}`);
    } else if (error.keyword !== 'boolean') {
      add(path, error.message);
    }
  }
  return [...problems.values()];
}

/** The parts of JSON Schema that forms, settings and reference docs read. */
export interface JsonSchema {
  type?: string;
  description?: string;
  default?: unknown;
  /** A secret, which a form masks. */
  writeOnly?: boolean;
  enum?: unknown[];
  items?: JsonSchema;
  required?: readonly string[];
  properties?: Record<string, JsonSchema>;
}

function schemaAt(schema: JsonSchema | undefined, [key, ...rest]: string[]): JsonSchema | undefined {
  return key === undefined ? schema : schemaAt(schema?.properties?.[key] ?? schema?.items, rest);
}
