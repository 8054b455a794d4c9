/** Text that is already HTML. Only `markup` makes it, so everything else that reaches the page is escaped. */
export interface Markup {
  readonly source: string;
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

function sourceOf(content: Content): string {
  if (content === undefined || content === false) return '';
  if (typeof content !== 'object') return `${content}`.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
  return 'source' in content ? content.source : content.map(sourceOf).join('');
}

/** A template tag. It is not called `html`, since Prettier would then add white space around key names. */
export function markup(literals: TemplateStringsArray, ...values: Content[]): Markup {
  return { source: String.raw({ raw: literals }, ...values.map(sourceOf)) };
}

/** Sets a sentence's one `quoted` part as code. It runs to the last backtick, since a key may hold others. */
export function withCode(sentence: string): Markup {
  const [, before, code, after] = /^([^`]*)`(.*)`([^`]*)$/s.exec(sentence) ?? [];
  return code === undefined ? markup`${sentence}` : markup`${before}<code>${code}</code>${after}`;
}
