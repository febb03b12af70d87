export interface Permission {
  readonly name: typeof NAMES[number];
  /** Without one, the question was about everything of its kind. */
  readonly path?: string;
  readonly state: Deno.PermissionState;
}

const NAMES = ["read", "write", "net", "env", "run", "sys", "ffi", "import"] as const;

/** What this thread holds: of each kind in general, and for reading and writing these paths. */
export function queryPermissions(paths: readonly string[]): Permission[] {
  const questions = [
    ...paths.flatMap((path) => [{ name: "read", path }, { name: "write", path }] as const),
    ...NAMES.map((name) => ({ name })),
  ];
  return questions.map((question) => ({ ...question, state: Deno.permissions.querySync(question).state }));
}
