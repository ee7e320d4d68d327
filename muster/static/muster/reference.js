const reference = document.getElementById("reference");
SwaggerUIBundle({
  domNode: reference,
  url: reference.dataset.schema,
  deepLinking: true,
  filter: true,
  // The closed groups of routes are the page's contents, and each route shows its own shapes.
  docExpansion: "none",
  defaultModelsExpandDepth: -1,
  validatorUrl: null,
});
