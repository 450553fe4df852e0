// Writes the outlines of JavaScript and TypeScript files, as package probe reads them.
const fs = require("fs");
const path = require("path");

// A grammar tells what the nodes of one parser's tree are. This one is for Acorn and Babel.
const estree = {
  start: (node) => node.start,
  end: (node) => node.end,
  children: (node) =>
    Object.entries(node).flatMap(([key, value]) => (key.endsWith("Comments") ? [] : value)).filter((child) => child?.type),
  isFunction: (node) => /^(Function(Declaration|Expression)|ArrowFunctionExpression|(Class|ClassPrivate|Object)Method)$/.test(node.type),
  isConstructor: (node, parent) => node.kind === "constructor" || parent.kind === "constructor",
  nameOf: (node, parent) => {
    const name = node.id ?? node.key ?? parent.id ?? parent.key ?? (parent.type === "AssignmentExpression" ? parent.left : undefined);
    return name?.name ?? name?.property?.name ?? name?.id?.name ?? "";
  },
  returned: (node) => (node.type === "ReturnStatement" ? node.argument : undefined),
  statements: (node) => ({ BlockStatement: node.body, SwitchCase: node.consequent })[node.type],
  runs: (node) => !node.directive && !/^(FunctionDeclaration|TS)/.test(node.type),
};

const typescript = (ts) => ({
  start: (node) => node.getStart(),
  end: (node) => node.end,
  children: (node) => {
    const children = [];
    ts.forEachChild(node, (child) => void children.push(child));
    return children;
  },
  isFunction: (node) => ts.isFunctionLike(node) && node.body !== undefined,
  isConstructor: (node) => ts.isConstructorDeclaration(node),
  nameOf: (node, parent) => (node.name ?? parent.name ?? parent.left?.name)?.text ?? "",
  returned: (node) => (ts.isReturnStatement(node) ? node.expression : undefined),
  statements: (node) => (ts.isSourceFile(node) || ts.isModuleBlock(node) ? undefined : node.statements),
  runs: (node) => {
    const isDirective = ts.isExpressionStatement(node) && ts.isStringLiteral(node.expression);
    const isType = ts.isTypeAliasDeclaration(node) || ts.isInterfaceDeclaration(node);
    return !isDirective && !isType && !ts.isFunctionDeclaration(node);
  },
});

// The project's own copy of a package, or else the one that a tsc on PATH belongs to.
function load(name, file) {
  const compilers = process.env.PATH.split(":").map((folder) => path.join(folder, "tsc")).filter((tsc) => fs.existsSync(tsc));
  const paths = [path.resolve(file), ...compilers.map((tsc) => fs.realpathSync(tsc))].map((from) => path.dirname(from));
  return require(require.resolve(name, { paths }));
}

function acorn(sourceType) {
  return (file, text) => {
    if (/\.[cm]?tsx?$/.test(file)) throw new Error("not JavaScript");
    const options = { ecmaVersion: "latest", sourceType, allowReturnOutsideFunction: true, allowHashBang: true };
    return [require("internal/deps/acorn/acorn/dist/acorn").parse(text, options), estree];
  };
}

const parsers = [
  acorn("module"),
  acorn("script"),
  (file, text) => {
    const ts = load("typescript", file);
    const tree = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);
    if (tree.parseDiagnostics.length > 0) throw new Error("not TypeScript");
    return [tree, typescript(ts)];
  },
  (file, text) => {
    const plugins = /\.[cm]?ts$/.test(file) ? ["typescript"] : ["jsx", file.endsWith(".tsx") ? "typescript" : "flow"];
    return [load("@babel/parser", file).parse(text, { sourceType: "unambiguous", plugins }).program, estree];
  },
];

// Parsers count in UTF-16, and oac-guard in bytes and lines.
function placesOf(text) {
  const places = [];
  let [byte, line] = [0, 1];
  for (const char of text) {
    places.push(...Array(char.length).fill({ byte, line }));
    byte += Buffer.byteLength(char);
    line += char === "\n" ? 1 : 0;
  }
  return [...places, { byte, line }];
}

function outline(text, tree, grammar) {
  const places = placesOf(text);
  const insert = (index, code) => ({ at: places[index].byte, text: code });
  const textOf = (node) => text.slice(grammar.start(node), grammar.end(node));
  const sites = [];

  function add(kind, name, node, edits) {
    const first = places[grammar.start(node)].line;
    const site = { kind, name, first, last: kind === "statement" ? first : places[grammar.end(node)].line, edits };
    sites.push(site);
    return site;
  }

  // What a function was given and hands back, its callers may hold already.
  function wrap(returned, owner) {
    const given = ["this", ...(owner.params ?? owner.parameters).map((parameter) => textOf(parameter).match(/^[\w$]*/)[0])];
    const probe = given.includes(textOf(returned)) ? "__oacHandedBack" : "__oacResult";
    return [insert(grammar.start(returned), ` ${probe}(@ID@, (`), insert(grammar.end(returned), "))")];
  }

  // It gives the site of the function's result, to which its returns are added.
  function addFunction(node, parent) {
    const isConstructor = grammar.isConstructor(node, parent);
    const name = isConstructor ? "constructor" : grammar.nameOf(node, parent);
    const statements = grammar.statements(node.body);
    const running = statements?.filter(grammar.runs) ?? [];
    const first = isConstructor && text.startsWith("super", running[0] && grammar.start(running[0])) ? running[1] : running[0];
    if (first) add("entry", name, node, [insert(grammar.start(first), "if (__oacRan(@ID@)) return; ")]);
    return add("result", name, node, statements ? [] : wrap(node.body, node));
  }

  function visit(node, parent, owner, result) {
    if (grammar.isFunction(node)) {
      owner = node;
      result = addFunction(node, parent);
    }
    if (result && grammar.returned(node)) result.edits.push(...wrap(grammar.returned(node), owner));
    for (const statement of (result && grammar.statements(node)) || []) {
      if (grammar.runs(statement)) add("statement", "", statement, [insert(grammar.start(statement), "__oacRan(@ID@); ")]);
    }
    for (const child of grammar.children(node)) visit(child, node, owner, result);
  }

  visit(tree, {});
  const top = text.match(/^\uFEFF?(#!.*\n)?/)[0].length;
  const edits = [insert(top, "// @ts-nocheck\n"), insert(text.length, "@HELPER@")];
  return { sites: sites.filter((site) => site.edits.length > 0), edits };
}

const [output, ...files] = process.argv.slice(1);
const outlines = {};
for (const file of files) {
  for (const parse of parsers) {
    try {
      const text = fs.readFileSync(file, "utf8");
      outlines[file] = outline(text, ...parse(file, text));
      break;
    } catch {
      // The next parser may be there, and know this dialect.
    }
  }
}
fs.writeFileSync(output, JSON.stringify(outlines));
