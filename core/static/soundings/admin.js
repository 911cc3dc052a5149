// The admin's search box replaces a <select>, and does not take over its label.
function labelSearchBoxes() {
  for (const select of document.querySelectorAll("select.admin-autocomplete:has(+ .select2)")) {
    for (const part of select.nextElementSibling.querySelectorAll("[role=combobox], [role=textbox]")) {
      part.setAttribute("aria-label", select.labels[0].textContent);
    }
  }
}

// Through jQuery, so that it runs after the boxes are made.
for (const event of ["load", "formset:added"]) {
  window.addEventListener(event, () => window.django?.jQuery(labelSearchBoxes));
}

// The server acts once on a form sent twice. But a double click's second half can also land on
// the page that the first half opened.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form :is(button, input)")?.type === "submit") {
    event.preventDefault();
  }
});

// A question is sent by GET, so that Back returns to its answer, unless the URL would be too long.
for (const form of document.querySelectorAll("form[data-token]")) {
  form.addEventListener("submit", () => {
    form.method = new URLSearchParams(new FormData(form)).toString().length > 3500 ? "post" : "get";
  });
  form.addEventListener("formdata", (event) => {
    if (form.method === "post") event.formData.set("csrfmiddlewaretoken", form.dataset.token);
  });
}

// On a phone, admin.css stacks each table row, and shows `data-label` in place of the header.
for (const table of document.querySelectorAll("#content table:has(> thead:not(.visually-hidden))")) {
  const labels = [...table.tHead.rows[0].cells].map((cell) => cell.textContent.trim());
  table.classList.add("stacks");
  for (const cell of table.querySelectorAll(":scope > tbody > tr > td")) {
    if (labels[cell.cellIndex]) cell.dataset.label = labels[cell.cellIndex];
  }
}
