// The order in which people expect names: "layer2" before "layer10".

export const compareNames = new Intl.Collator("en", { numeric: true }).compare;
