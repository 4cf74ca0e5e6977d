import { request } from "./api.js";
import { field, form, h } from "./dom.js";

const token = h("input", {
  name: "token",
  type: "password",
  required: true,
  autocomplete: "current-password",
  pattern: "\\s*[!-~]+\\s*",
});

async function signIn(values) {
  const headers = { Authorization: `Bearer ${values.token}` };
  await request("/api/ui/session", { method: "POST", headers });
  location.reload();
}

const fields = [field("Token", token, "The one that the server was started with.")];
const actions = [h("button.primary", "Sign in")];
document.querySelector("main").append(h("section.card", form(fields, actions, signIn)));
token.focus();
