// Building elements. Text only ever becomes text nodes: nothing here parses HTML.

const SVG_TAGS = new Set(["svg", "path"]);

/** h("a.quiet", {href}, ...children). The attributes may be left out. */
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  if (classes.length) element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(element.style, value);
    else if (value !== false && value != null)
      element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replace an element's children. Lists are flattened, and what is empty or false is left out. */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false && child !== "") element.append(child);
  }
  return element;
}

let fields = 0;

export function field(label, control, hint) {
  control.id ||= `field-${++fields}`;
  const note = hint && h("small", { id: `${control.id}-hint` }, hint);
  if (note) control.setAttribute("aria-describedby", note.id);
  return h("div.field", h("label", { for: control.id }, label), control, note);
}

/** `options` maps each value to its label. */
export function select(attributes, options, chosen) {
  const option = ([value, label]) =>
    h("option", { value, selected: value === String(chosen) }, label);
  return h("select", attributes, Object.entries(options).map(option));
}

/** A form that gives `submit` its filled-in values, and shows what that throws. */
export function form(content, actions, submit) {
  const fault = h("p.notice.bad", { role: "alert", hidden: true });
  let busy = false;
  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    const pairs = [...new FormData(event.target, event.submitter)];
    const values = pairs.map(([name, value]) => [name, value.trim()]).filter(([, value]) => value);
    busy = fault.hidden = true;
    try {
      await submit(Object.fromEntries(values));
    } catch (error) {
      fill(fault, error.message).hidden = false;
    } finally {
      busy = false;
    }
  }
  return h("form.stack", { onsubmit }, content, fault, h("div.actions", actions));
}
