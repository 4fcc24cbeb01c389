// Keeps what is typed in a long form and not yet sent, so that a reload or a look at another step loses nothing.
// A draft belongs to one tab, and to the form as the server last filled it in.
"use strict";

for (const form of document.querySelectorAll("form[data-draft]")) {
  const controls = [...form.querySelectorAll("input:is([type=text], [type=radio], [type=checkbox]), select, textarea")];
  const propertyOf = (control) => (["radio", "checkbox"].includes(control.type) ? "checked" : "value");
  const values = () => controls.map((control) => control[propertyOf(control)]);
  const served = form.innerHTML;
  const draft = JSON.parse(sessionStorage.getItem(location.pathname));

  if (draft?.served === served) {
    controls.forEach((control, k) => {
      if (control[propertyOf(control)] === draft.values[k]) return;
      control[propertyOf(control)] = draft.values[k];
      control.closest("details")?.setAttribute("open", "");
    });
  }
  form.addEventListener("input", () => {
    sessionStorage.setItem(location.pathname, JSON.stringify({ served, values: values() }));
  });
  form.addEventListener("submit", () => sessionStorage.removeItem(location.pathname));
}
