// A model of a tree of files in memory, with random operations on it. Hard links share one node.
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { posix } from "node:path";

/** Stands for the byte 0xE9, which makes a name that is not UTF-8. */
const FOREIGN = "\uE0E9";
const NAMES = [
  "a",
  "b",
  "c",
  "with space",
  "文件",
  "-rf",
  "line\nbreak",
  "'\"$*",
  ".hidden",
  "\uFFFD",
  "é".repeat(120),
];
const ROOTS = ["near", "far"];

export function seededRandom(seed) {
  let state = seed * 2654435761 + 1;
  const below = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor(state / 2 ** 32 * count);
  };
  return { below, pick: (items) => items[below(items.length)] };
}

const isBelow = (path, root) => path === root || path.startsWith(`${root}/`);
const pathsOf = (tree, type) =>
  [...tree.keys()].filter((path) => !path.includes(FOREIGN) && (!type || tree.get(path).type === type));
const text = (random) => `<${random.below(1e6)}>${"x".repeat(random.pick([0, 10, 9000]))}`;

function freePath(tree, random, mayNest) {
  const folder = random.pick(pathsOf(tree, "d"));
  const name = random.pick(NAMES);
  const path = `${folder}/${tree.has(`${folder}/${name}`) ? `n${random.below(1e6)}` : name}`;
  return mayNest && !random.below(4) ? `${path}/${random.pick(NAMES)}` : path;
}

export function randomTree(random, { hardLinks }) {
  const tree = new Map(ROOTS.map((root) => [root, { type: "d", mode: 0o755 }]));
  for (let count = 0; count < 14; count++) {
    const path = freePath(tree, random, false);
    const files = pathsOf(tree, "f");
    const kind = random.pick([
      "d",
      "d",
      "f",
      "f",
      "f",
      "l",
      "hard",
      "hard",
      ...random.below(3) ? [] : ["foreign"],
    ]);
    if (kind === "d") tree.set(path, { type: "d", mode: random.pick([0o755, 0o700, 0o750]) });
    else if (kind === "l") tree.set(path, { type: "l", content: random.pick(["a", "../b", "nowhere"]) });
    else if (kind === "hard" && hardLinks && files.length) tree.set(path, tree.get(random.pick(files)));
    else {
      const file = { type: "f", mode: random.pick([0o644, 0o600, 0o755]), content: text(random) };
      tree.set(kind === "foreign" ? path + FOREIGN : path, file);
    }
  }
  return tree;
}

/** `near` and `far` must exist in the folder. */
export function writeTree(tree, folder) {
  const firstName = new Map();
  for (const [relative, node] of tree) {
    const path = `${folder}/${relative}`;
    if (node.type === "l") Deno.symlinkSync(node.content, path);
    else if (firstName.has(node)) Deno.linkSync(firstName.get(node), path);
    else {
      if (node.type === "d") Deno.mkdirSync(path, { recursive: true });
      else Deno.writeTextFileSync(path, node.content);
      Deno.chmodSync(path, node.mode);
      firstName.set(node, path);
    }
    if (path.endsWith(FOREIGN)) {
      execFileSync("sh", ["-c", `mv "$0" "$1$(printf '\\351')"`, path, path.slice(0, -1)]);
    }
  }
}

/** Reads the tree with the system's own programs, which see every name. Gives what `describe` gives. */
export function readTree(folder) {
  const listing =
    "find -H near far -printf '%p\\0%y\\0%m\\0%D %i\\0%l' -type f -exec cat {} ';' -printf '\\0' -o -printf '\\0'";
  const fields = execFileSync("sh", ["-c", listing], { cwd: folder, encoding: "latin1", maxBuffer: 1 << 28 })
    .split("\0");
  const decode = (bytes) => Buffer.from(bytes, "latin1").toString();
  const nodes = new Map();
  const tree = new Map();
  for (let index = 0; index + 5 <= fields.length; index += 5) {
    const [path, type, mode, inode, content] = fields.slice(index, index + 5);
    if (!nodes.has(inode)) nodes.set(inode, { type, mode: parseInt(mode, 8), content: decode(content) });
    tree.set(path.endsWith("\xE9") ? decode(path.slice(0, -1)) + FOREIGN : decode(path), nodes.get(inode));
  }
  return describe(tree);
}

/** For each path, its type, mode, number of names and content. */
export function describe(tree) {
  const names = Map.groupBy(tree.values(), (node) => node);
  return Object.fromEntries([...tree].map(([path, node]) => {
    const { type, mode, content = "" } = node;
    return [path, `${type} ${type === "l" ? "" : mode.toString(8)} ${names.get(node).length} ${content}`];
  }));
}

function put(tree, path, node) {
  if (!tree.has(posix.dirname(path))) put(tree, posix.dirname(path), { type: "d", mode: 0o755 });
  tree.set(path, node);
}

/**
 * Chooses an operation, and applies it to the model. `isRefused` says that it must fail and change nothing, and
 * `inPlace` lists the paths that it changes in place.
 */
export function applyRandomOperation(tree, random) {
  const method = random.pick([
    "writeText",
    "writeText",
    "append",
    "append",
    "edit",
    "mkdir",
    "copy",
    "move",
    "move",
    "remove",
  ]);
  const file = random.pick(pathsOf(tree, "f"));
  const namesOf = (path) => [...tree.keys()].filter((other) => tree.get(other) === tree.get(path));
  const linkedNames = (path) => namesOf(path).length > 1 ? namesOf(path) : [];
  const content = text(random);
  const target = file && random.below(2) ? file : freePath(tree, random, true);
  if (method === "writeText" || method === "append") {
    const append = method === "append";
    const old = tree.get(target);
    const inPlace = append ? namesOf(target) : linkedNames(target);
    if (old) old.content = (append ? old.content : "") + content;
    else put(tree, target, { type: "f", mode: 0o644, content });
    return { call: ["writeText", target, content, { append }], inPlace };
  }
  if (method === "edit" && file) {
    tree.get(file).content = tree.get(file).content.replaceAll("<", "<<");
    return { call: ["edit", file, { oldText: "<", newText: "<<", all: true }], inPlace: linkedNames(file) };
  }
  const source = random.pick(
    pathsOf(tree).filter((path) =>
      !ROOTS.includes(path) && (method !== "copy" || tree.get(path).type !== "l")
    ),
  );
  if (method === "mkdir" || method === "edit" || !source) {
    const path = freePath(tree, random, true);
    put(tree, path, { type: "d", mode: 0o755 });
    return { call: ["mkdir", path] };
  }
  const inside = [...tree].filter(([path]) => isBelow(path, source));
  const hasForeign = inside.some(([path]) => path.includes(FOREIGN));
  if (method === "remove") {
    if (!hasForeign) { for (const [path] of inside) tree.delete(path); }
    return { call: ["remove", source, { recursive: true }], isRefused: hasForeign };
  }
  const call = [method, source, target, { overwrite: true }];
  const old = tree.get(target);
  const isLinkToTarget = (path, hops = 0) => {
    const next = tree.get(path)?.type === "l" && posix.join(posix.dirname(path), tree.get(path).content);
    return Boolean(next) && hops < 40 && (next === target || isLinkToTarget(next, hops + 1));
  };
  const isRefused = isBelow(target, source) || old && isLinkToTarget(source) ||
    old && tree.get(source).type === "d" ||
    method === "copy" && (hasForeign || old === tree.get(source));
  if (isRefused) return { call, isRefused };
  if (method === "copy" && old) {
    old.content = tree.get(source).content;
    return { call, inPlace: linkedNames(target) };
  }
  const changesRoot = source.split("/")[0] !== target.split("/")[0];
  if (hasForeign && changesRoot && tree.hasTwoFileSystems) return { call, isRefused: true };
  for (const [path, node] of inside) {
    if (method === "move") tree.delete(path);
    put(tree, target + path.slice(source.length), method === "move" ? node : { ...node });
  }
  return { call };
}
