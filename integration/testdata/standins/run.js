// Runs the program on standard input against a stand-in for the SDKs, and prints what it declares.
const ts = require("@pulumi/pulumi/vendor/typescript@3.8.3/typescript.js");
const { mergeOptions } = require("@pulumi/pulumi");

const declared = {};
class Thing {
  constructor(name, Inputs, Options) {
    declared[name] = { Inputs, Options };
  }
}

const { outputText, diagnostics } = ts.transpileModule(require("fs").readFileSync(0, "utf8"), { reportDiagnostics: true });
if (diagnostics.length > 0) throw new Error(diagnostics[0].messageText);
new Function("require", "exports", outputText)((name) => ({ cloud: { Thing }, "@pulumi/pulumi": { mergeOptions } })[name], {});
console.log(JSON.stringify(declared));
