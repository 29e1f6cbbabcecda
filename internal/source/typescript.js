// Prints where the literals of each `new` expression are, as JSON for tree.go. The file's text comes on standard input.
const fs = require("fs");
const path = require("path");

const file = process.argv[1];
const text = fs.readFileSync(0, "utf8");
const sdk = "@pulumi/pulumi";

// The project's own TypeScript knows its syntax best. Pulumi's SDK ships an old one.
function loadTypeScript() {
  const resolve = (name) => require.resolve(name, { paths: [path.dirname(file)] });
  const fromSDK = () => {
    const vendor = path.join(path.dirname(resolve(sdk)), "vendor");
    return path.join(vendor, fs.readdirSync(vendor).find((name) => name.startsWith("typescript@")), "typescript.js");
  };
  for (const locate of [() => resolve("typescript"), fromSDK]) {
    try {
      const loaded = require(locate());
      if (loaded.createSourceFile) return loaded;
    } catch {
      // The next one may be there.
    }
  }
}

// TypeScript counts UTF-16 code units. Each half of a surrogate pair stands for two of its four bytes.
const offsets = new Uint32Array(text.length + 1);
for (let i = 0; i < text.length; i++) {
  const unit = text.charCodeAt(i);
  const isSurrogate = unit >= 0xd800 && unit <= 0xdfff;
  offsets[i + 1] = offsets[i] + (unit < 0x80 ? 1 : unit < 0x800 || isSurrogate ? 2 : 3);
}

function describe(ts) {
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest);
  const place = (offset) => source.getLineAndCharacterOfPosition(offset);
  if (source.parseDiagnostics.length > 0) return { ErrorLine: place(source.parseDiagnostics[0].start).line + 1 };
  const span = (node) => ({ Start: offsets[node.getStart(source)], End: offsets[node.end] });

  function collection(Kind, node, members) {
    const Entries = members.map((member) => {
      if (Kind === "list") return { ...span(member), Value: literal(member) };
      const isNamed = member.name && (ts.isIdentifier(member.name) || ts.isStringLiteral(member.name));
      const Value = ts.isPropertyAssignment(member) ? literal(member.initializer) : { Kind: "computed", ...span(member) };
      return { ...span(member), Key: isNamed ? member.name.text : null, Value };
    });
    const IsPartial = Kind === "list" ? members.some((member) => ts.isSpreadElement(member) || ts.isOmittedExpression(member)) : Entries.some((entry) => entry.Key === null);
    return { Kind, ...span(node), Open: offsets[members.pos], Entries, IsPartial };
  }

  function literal(node) {
    const scalar = (Value) => ({ Kind: "scalar", ...span(node), Value });
    const isNegative = ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.MinusToken;
    const number = isNegative ? node.operand : node;
    if (ts.isNumericLiteral(number)) return scalar((isNegative ? -1 : 1) * Number(number.text));
    if (ts.isStringLiteralLike(node)) return scalar(node.text);
    if (node.kind === ts.SyntaxKind.TrueKeyword) return scalar(true);
    if (node.kind === ts.SyntaxKind.FalseKeyword) return scalar(false);
    if (node.kind === ts.SyntaxKind.NullKeyword) return scalar(null);
    if (ts.isObjectLiteralExpression(node)) return collection("object", node, node.properties);
    if (ts.isArrayLiteralExpression(node)) return collection("list", node, node.elements);
    return { Kind: "computed", ...span(node) };
  }

  const Declarations = [];
  (function visit(node) {
    if (ts.isNewExpression(node) && node.arguments && node.arguments.length > 0) {
      const start = place(node.getStart(source));
      Declarations.push({
        Start: span(node).Start, Line: start.line + 1, LastLine: place(node.expression.end).line + 1, Column: start.character + 1,
        Name: ts.isStringLiteralLike(node.arguments[0]) ? node.arguments[0].text : null,
        Type: (node.expression.name || node.expression).text,
        Root: collection("list", node, node.arguments),
      });
    }
    ts.forEachChild(node, visit);
  })(source);
  return { Declarations, ...imports(ts, source) };
}

function imports(ts, source) {
  const found = { Module: "", Imported: [] };
  const learn = (names) => {
    if (ts.isIdentifier(names)) found.Module = names.text;
    else if (ts.isNamespaceImport(names)) found.Module = names.name.text;
    else found.Imported.push(...names.elements.filter((name) => !name.propertyName).map((name) => name.name.text));
  };
  let model;
  for (const statement of source.statements) {
    if (ts.isImportDeclaration(statement)) {
      model = model || statement;
      const clause = statement.importClause;
      if (statement.moduleSpecifier.text === sdk && clause && !clause.isTypeOnly) learn(clause.namedBindings || clause.name);
    }
    for (const { name, initializer: call } of ts.isVariableStatement(statement) ? statement.declarationList.declarations : []) {
      if (!call || !ts.isCallExpression(call) || call.expression.text !== "require" || call.arguments.length !== 1) continue;
      model = model || statement;
      if (call.arguments[0].text === sdk) learn(name);
    }
  }
  // A new import goes before the first one, and is written as that is.
  const first = model || source.statements.find((statement) => !ts.isPrologueDirective(statement));
  const like = model ? model.getText(source) : '";';
  const name = like.includes('"') ? `"${sdk}"` : `'${sdk}'`;
  const isModule = model ? ts.isImportDeclaration(model) : /\.(.?ts|mjs)$/.test(file);
  const line = isModule ? `import * as pulumi from ${name}` : `const pulumi = require(${name})`;
  return { ...found, Import: line + (like.endsWith(";") ? ";" : ""), ImportAt: first ? offsets[first.getStart(source)] : 0 };
}

const ts = loadTypeScript();
process.stdout.write(JSON.stringify(ts ? describe(ts) : { Missing: "the package typescript" }));
