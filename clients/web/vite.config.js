import { existsSync, readFileSync } from "node:fs";
import { env } from "node:process";
import { fileURLToPath, URL } from "node:url";

import { defineConfig } from "vite";

const resolvePath = (relative) => fileURLToPath(new URL(relative, import.meta.url));

const readText = (relative) => readFileSync(resolvePath(relative), "utf8");

/** Vite's own list of licences leaves out the fonts, whose licence must be distributed with them. */
const licences = {
  name: "licences",
  generateBundle() {
    const notices = Object.keys(JSON.parse(readText("package.json")).dependencies).map((name) => {
      const directory = `node_modules/${name}`;
      const { version, license } = JSON.parse(readText(`${directory}/package.json`));
      const text = existsSync(resolvePath(`${directory}/LICENSE`))
        ? readText(`${directory}/LICENSE`)
        : "";
      return `${name} ${version}: ${license}\n\n${text}`.trim();
    });
    const source = `${notices.join("\n\n----\n\n")}\n`.replaceAll("\r", "");
    this.emitFile({ type: "asset", fileName: "licenses.txt", source });
  },
};

export default defineConfig({
  base: "./",
  plugins: [licences],
  resolve: {
    alias: { "@diktat/client": resolvePath("../typescript/src/index.ts") },
    dedupe: ["@bufbuild/protobuf", "@connectrpc/connect"],
  },
  build: {
    outDir: resolvePath("../../server/diktat_server/web/static"),
    emptyOutDir: true,
    // The Content-Security-Policy allows no font in a data: URL.
    assetsInlineLimit: 0,
    modulePreload: false,
  },
  server: {
    fs: { allow: [resolvePath(".."), resolvePath(".")] },
    proxy: { "/diktat.v1.": env.DIKTAT_WEB_URL ?? "http://127.0.0.1:8451" },
  },
});
