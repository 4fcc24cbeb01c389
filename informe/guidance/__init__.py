"""What the page asks of the product: a preview, what was understood, questions, a form and a recipe."""
