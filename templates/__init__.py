"""The words and the look of the report: templates, style sheets and terms."""
