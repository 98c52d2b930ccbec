// Finds and builds elements. Strings become text nodes, never markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

export function button(text, label, action) {
  const made = element("button", text);
  made.type = "button";
  made.setAttribute("aria-label", label);
  // By the second click of a double click, another row's button may have moved here.
  made.addEventListener("click", (event) => event.detail < 2 && action(event));
  return made;
}
