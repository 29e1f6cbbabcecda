// Usage: node program.js up|preview CASE [edited]. A preview's events go to steps.jsonl.
const fs = require("fs");
const pulumi = require("@pulumi/pulumi");

const [operation, name, edition] = process.argv.slice(2);
const edit = edition ? "b" : "a";

class Thing extends pulumi.CustomResource {
  constructor(name, inputs, options) {
    super("lab:index:Thing", name, { arn: undefined, ...inputs }, options);
  }
}

class Service extends pulumi.ComponentResource {
  constructor(name, inputs) {
    super("shop:index:Service", name, inputs);
    new Thing("net", { zone: inputs.zone }, { parent: this });
  }
}

class Store extends pulumi.ComponentResource {
  constructor(name, inputs) {
    super("shop:index:Store", name, inputs);
    new Thing("net", { zone: inputs.zone }, { parent: this });
  }
}

class Record extends pulumi.dynamic.Resource {}

const create = async (inputs) => ({ id: "record", outs: inputs });
const capturing = (greeting) => ({ create, update: async (id, olds, news) => ({ outs: { ...news, greeting } }) });
const comparingSize = async (id, olds, news) => ({ changes: olds.size !== news.size });

const programs = {
  "a dynamic provider's code": () => new Record(capturing(edit), "record", { size: 1 }),
  "a dynamic provider with a diff": () => new Record({ ...capturing(edit), diff: comparingSize }, "record", { size: 1 }),
  "an input that is not in outs": () => new Record({ create: async () => ({ id: "record", outs: {} }), diff: comparingSize }, "record", { size: 1 }),
  "an edit that its diff passes over": () => new Record({ create, diff: comparingSize }, "record", { size: 1, colour: edit }),
  "an output in a template string": () => {
    const net = new Thing("net", {});
    new Thing("vm", { zone: edition ? `${net.arn}/west` : pulumi.interpolate`${net.arn}/west` });
  },
  "a replacement trigger": () => new Thing("vm", {}, { replacementTrigger: edit }),
  "children of one name": () => [new Service("shop", { zone: edit }), new Store("stock", { zone: edit })],
  "a transform": () => {
    pulumi.runtime.registerResourceTransform(({ props, opts }) => ({
      props: { ...props, labels: { owner: edit } },
      opts: pulumi.mergeOptions(opts, { ignoreChanges: ["note"] }),
    }));
    new Thing("web", { note: edit });
  },
  "a resource inside an apply": () => new Thing("net", { zone: edit }).arn.apply(() => new Thing("db", {})),
  "a value made of two outputs": () => {
    const net = new Thing("net", { note: edit });
    new Thing("vm", { zone: pulumi.interpolate`${net.arn},${edition ? new Thing("fresh", {}).arn : ""}`, note: net.note });
  },
};

async function main() {
  const program = async () => void programs[name]();
  const stack = await pulumi.automation.LocalWorkspace.createOrSelectStack({ stackName: "dev", projectName: "demo", program }, { workDir: "." });
  await (operation === "up" ? stack.up() : stack.preview({ onEvent: (event) => fs.appendFileSync("steps.jsonl", JSON.stringify(event) + "\n") }));
}

main();
