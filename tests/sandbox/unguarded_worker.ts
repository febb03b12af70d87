// The sandbox's Worker with the first layer off: paths go straight to the disk.
import { Disk } from "../../sandbox/folder/disk.ts";
import { streamOf } from "../../sandbox/folder/store.ts";
import { serve } from "../../sandbox/host/serve.ts";

await serve(() => ({
  stat: (root: string, path: string) => new Disk(root).stat(path)?.kind,
  async write(root: string, path: string) {
    (await new Disk(root).stage(path, () => streamOf(new Uint8Array([120])), {})).commit();
  },
  crash: () =>
    new Promise(() =>
      setTimeout(() => {
        throw new Error("boom");
      })
    ),
}), () => {});
