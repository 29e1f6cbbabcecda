import * as pulumi from "@pulumi/pulumi";

export class Thing extends pulumi.CustomResource {
    constructor(name: string, inputs: object, options?: pulumi.CustomResourceOptions) {
        super("lab:index:Thing", name, inputs, options);
    }
}
