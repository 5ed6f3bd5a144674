// Takes the place of linkify-it in the bundle. markdown-it always makes one of these, but uses it
// only to turn bare addresses into links, which model/markdown.js leaves off.

export class LinkifyIt {}
