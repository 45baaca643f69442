"""The usual development tools of JavaScript and TypeScript."""

from sofagent_tui.core.policy.meanings import packaging as rows
from sofagent_tui.core.policy.meanings.meaning import Invocation, Meaning, Programs, Subcommands
from sofagent_tui.core.policy.options import each_as

_ORDINARY = """
    tsc tsgo vue-tsc svelte-check svelte-kit tsd attw publint api-extractor typedoc jsdoc eslint eslint_d
    oxlint oxfmt prettier biome dprint standard xo stylelint htmlhint html-validate markdownlint
    markdownlint-cli2 cspell commitlint secretlint knip depcheck madge depcruise jscpd ts-prune size-limit
    syncpack sherif jest vitest mocha ava tap tape uvu jasmine karma cucumber-js stryker wdio vite vite-node
    webpack webpack-cli webpack-dev-server rollup rolldown esbuild swc babel parcel rspack rsbuild tsup
    tsdown unbuild terser postcss tailwindcss sass lessc svgo react-scripts craco vue-cli-service remix
    react-router vitepress eleventy electron electron-vite graphql-codegen openapi-typescript orval serve
    http-server live-server wait-on lighthouse pa11y ajv js-yaml mmdc tsc-alias patch-package lint-staged
    license-checker
"""
_PACKAGES = """
    typescript @typescript/native-preview tsx ts-node @biomejs/biome markdownlint-cli @commitlint/cli
    playwright @playwright/test cypress next nuxt nuxi astro expo expo-doctor storybook @angular/cli ng
    @tailwindcss/cli @11ty/eleventy @arethetypeswrong/cli @mermaid-js/mermaid-cli @redocly/cli
    dependency-cruiser turbo nx lerna prisma drizzle-kit knex typeorm sequelize-cli rimraf concurrently
    cross-env nodemon npm-run-all c8 nyc husky lefthook @changesets/cli changeset npm pnpm yarn pyright
    wrangler vercel netlify-cli supabase @vscode/vsce react-native npm-check-updates
"""
_OTHER_PACKAGES = {"tsgo", "attw", "svelte-kit", "api-extractor", "biome", "depcruise", "cucumber-js", "mmdc"}
"""Programs whose name, in the registry, belongs to some other package or to none."""
WELL_KNOWN = frozenset(f"{_ORDINARY} {_PACKAGES}".split()) - _OTHER_PACKAGES
"""Packages that `npx` may fetch unasked. What each then does is still judged."""


def _removes(invocation: Invocation) -> Meaning:
    return Meaning(("edit",), paths=tuple(each_as("remove", rows.operands(invocation))))


PROGRAMS: Programs = {
    _ORDINARY: "run",
    "expo-doctor": "run",
    "rimraf del-cli premove": _removes,
    "playwright": Subcommands(
        {
            "install --with-deps": rows.GLOBAL,
            "install-deps": rows.GLOBAL,
            "install --dry-run|--list": "read",
            "install": rows.INSTALL,
            "uninstall": rows.UNINSTALL,
            "": "run",
        }
    ),
    "cypress": Subcommands({"run --record": rows.UPLOAD, "cache clear|prune": rows.CACHE, "": "run"}),
    "next nuxt nuxi astro storybook ng nest gatsby docusaurus quasar ember": Subcommands(
        {"deploy": rows.UPLOAD, "add|module|upgrade|update|init|new": rows.INSTALL, "": "run"}
    ),
    "expo react-native cap": Subcommands(
        {
            "install --check": "fetch",
            "install|upgrade|add": rows.adds(),
            "publish|upload": rows.UPLOAD,
            # Capistrano's program is called `cap`, as Capacitor's is.
            "deploy*": rows.UPLOAD,
            "* deploy*": rows.UPLOAD,
            "login|logout|register": rows.LOGIN,
            "": "run",
        }
    ),
    "eas": Subcommands(
        {
            "build --local": "run",
            "build:list|build:view|update:list|update:view|whoami|config|project:info": "fetch",
            "login|logout|credentials|env:list|env:get|env:pull|secret:list": rows.LOGIN,
            "": rows.UPLOAD,
        }
    ),
    "tauri": Subcommands({"add": rows.adds(), "signer": rows.LOGIN, "": "run"}),
    "electron-builder": Subcommands(
        {"never": "run", "-p|--publish": rows.PUBLISH, "publish": rows.PUBLISH, "": "run"}
    ),
    "electron-forge": Subcommands({"publish": rows.PUBLISH, "init|import": rows.TEMPLATE, "": "run"}),
    "changeset": Subcommands({"publish": rows.PUBLISH, "": "edit"}),
    "semantic-release release-it np release-please bumpp": Subcommands(
        {"-d|--dry-run|--preview|--noop": "run", "": rows.PUBLISH}
    ),
    "vsce ovsx jsr clasp": Subcommands(
        {
            "publish --dry-run": "run",
            "publish|push|deploy": rows.PUBLISH,
            "unpublish|undeploy": rows.UNPUBLISH,
            "login|logout|verify-pat": rows.LOGIN,
            "add|install": rows.adds(),
            "package|ls|status": "run",
            "show|search|get": "fetch",
        }
    ),
    "redocly": Subcommands({"push": rows.UPLOAD, "login|logout": rows.LOGIN, "": "run"}),
    "gh-pages surge chromatic percy codecov coveralls": rows.UPLOAD,
    "ncu npm-check-updates": Subcommands({"-u|--upgrade|--doctor": rows.UPGRADE, "": "fetch"}),
    "shadcn shadcn-ui degit": rows.TEMPLATE,
}
