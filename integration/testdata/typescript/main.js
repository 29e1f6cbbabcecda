// Usage: node main.js up|preview. It runs index.ts as an inline program, compiled as Pulumi's Node.js host would.
require("@pulumi/pulumi/vendor/ts-node@7.0.1").register({ compiler: "@pulumi/pulumi/vendor/typescript@3.8.3/typescript.js", transpileOnly: true, cache: false, compilerOptions: { target: "es2020" } });
const { LocalWorkspace } = require("@pulumi/pulumi/automation");

async function main() {
  const program = async () => require("./index.ts");
  const stack = await LocalWorkspace.createOrSelectStack({ stackName: "dev", projectName: "demo", program }, { workDir: "." });
  await stack[process.argv[2]]();
}

// The SDK would swallow an error that nothing catches.
main().catch((error) => {
  console.error(error);
  process.exit(1);
});
