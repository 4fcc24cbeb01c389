{# Word's style sheet. An element of the page takes the style of its last class that has one here, or else of its tag:
   p-NAME for a paragraph, r-NAME for words inside one, t-NAME for a table or a box.
   Sizes are in half points, and distances in twentieths of a point. Word is strict about the order of properties. #}
{% set ink, muted, line, wash = "1C2733", "55616E", "D5DBE1", "F2F5F8" %}
{% set brand = r.settings.accent[1:] if r.settings.accent else line %}
{% set accent = accent[1:] %}
{% set states = {"met": ("007A5E", "EAF5EF"), "not_met": ("B3261E", "FCF0EE"), "doubtful": ("B57500", "FDF6E9")} %}

{% macro shading(fill) %}<w:shd w:val="clear" w:color="auto" w:fill="{{ fill }}"/>{% endmacro %}
{% macro border(side, colour, width=4, space=0) -%}
<w:{{ side }} w:val="single" w:sz="{{ width }}" w:space="{{ space }}" w:color="{{ colour }}"/>
{%- endmacro %}
{% macro spacing(before, after) %}<w:spacing w:before="{{ before }}" w:after="{{ after }}"/>{% endmacro %}
{% macro font(size=none, colour=none, bold=false, fill=none) %}
<w:rPr>
  {% if bold %}<w:b/>{% endif %}
  {% if colour %}<w:color w:val="{{ colour }}"/>{% endif %}
  {% if size %}<w:sz w:val="{{ size }}"/>{% endif %}
  {% if fill %}{{ shading(fill) }}{% endif %}
</w:rPr>
{% endmacro %}

{# A name in English is one of Word's own styles, which it shows in the reader's language. #}
{% macro paragraph(id, name, letters="", base="Normal", next=none) %}
<w:style w:type="paragraph" w:styleId="{{ id }}">
  <w:name w:val="{{ name }}"/><w:basedOn w:val="{{ base }}"/>
  {% if next %}<w:next w:val="{{ next }}"/>{% endif %}<w:qFormat/>
  <w:pPr>{{ caller() if caller is defined }}</w:pPr>{{ letters }}
</w:style>
{% endmacro %}
{% macro words(id, name, letters) %}
<w:style w:type="character" w:styleId="{{ id }}"><w:name w:val="{{ name }}"/>{{ letters }}</w:style>
{% endmacro %}
{% macro table(id, name, borders="", above=30, beside=70) %}
<w:style w:type="table" w:styleId="{{ id }}">
  <w:name w:val="{{ name }}"/><w:basedOn w:val="TableNormal"/>
  <w:tblPr>
    <w:tblBorders>{{ borders }}</w:tblBorders>
    <w:tblCellMar>
      {% for side in ("top", "left", "bottom", "right") %}
      <w:{{ side }} w:w="{{ loop.cycle(above, beside) }}" w:type="dxa"/>
      {% endfor %}
    </w:tblCellMar>
  </w:tblPr>
  {{ caller() if caller is defined }}
</w:style>
{% endmacro %}
{% macro box(id, name, edge, fill) %}
{% call table(id, name, border("left", edge, 24), 70, 200) %}<w:tcPr>{{ shading(fill) }}</w:tcPr>{% endcall %}
{% endmacro %}
{% macro boxed_paragraph(id, name, edge, fill, align="left") %}
{% call paragraph(id, name) %}
<w:keepLines/>
<w:pBdr>{{ border("top", fill, 4, 3) ~ border("left", edge, 24, 8)
  ~ border("bottom", fill, 4, 3) ~ border("right", fill, 4, 8) }}</w:pBdr>
{{ shading(fill) }}{{ spacing(60, 120) }}<w:ind w:left="200" w:right="170"/><w:jc w:val="{{ align }}"/>
{% endcall %}
{% endmacro %}
{% macro grid(colour) -%}
{% for side in ("top", "left", "bottom", "right", "insideH", "insideV") %}{{ border(side, colour) }}{% endfor %}
{%- endmacro %}

<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:docDefaults>
  <w:rPrDefault><w:rPr>
    <w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" w:cs="Calibri"/><w:sz w:val="21"/><w:lang w:val="{{ language }}"/>
  </w:rPr></w:rPrDefault>
</w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal">
  <w:name w:val="Normal"/><w:qFormat/><w:pPr><w:widowControl/>{{ spacing(0, 100) }}</w:pPr>{{ font(colour=ink) }}
</w:style>
<w:style w:type="table" w:default="1" w:styleId="TableNormal"><w:name w:val="Normal Table"/></w:style>

{# Headings and the frame of the page #}
{% call paragraph("Title", "Title", font(38, accent, true), next="Normal") %}
<w:keepNext/>{{ spacing(0, 40) }}
{% endcall %}
{{ paragraph("p-long-title", "Título largo", font(26, accent, true), "Title") }}
{% call paragraph("Heading1", "heading 1", font(28, accent, true), next="Normal") %}
<w:keepNext/><w:keepLines/><w:pBdr>{{ border("bottom", brand, 6, 2) }}</w:pBdr>
{{ spacing(300, 120) }}<w:outlineLvl w:val="0"/>
{% endcall %}
{% for size in (23, 21) %}
{% set level = loop.cycle(2, 3) %}
{% call paragraph("Heading" ~ level, "heading " ~ level, font(size, bold=true), next="Normal") %}
<w:keepNext/><w:keepLines/>{{ spacing(180, 60) }}<w:outlineLvl w:val="{{ loop.index }}"/>
{% endcall %}
{% endfor %}
{% call paragraph("p-running-head", "header", font(17, muted)) %}{{ spacing(0, 0) }}{% endcall %}
{% call paragraph("p-logo", "Logotipo", base="p-running-head") %}<w:jc w:val="right"/>{% endcall %}
{% call paragraph("p-footer", "footer", font(17, muted)) %}
<w:tabs><w:tab w:val="right" w:pos="{{ width }}"/></w:tabs>{{ spacing(0, 0) }}
{% endcall %}
{% call paragraph("p-contents", "TOC Heading", font(23, bold=true)) %}<w:keepNext/><w:pageBreakBefore/>{% endcall %}
{% call paragraph("TOC1", "toc 1") %}<w:tabs><w:tab w:val="left" w:pos="360"/></w:tabs>{{ spacing(0, 10) }}{% endcall %}
{% call paragraph("p-part", "Parte del índice", font(bold=true), "TOC1") %}
<w:keepNext/>{{ spacing(80, 10) }}
{% endcall %}
{% call paragraph("TOC2", "toc 2", base="TOC1") %}<w:ind w:left="280"/>{% endcall %}

{# Text #}
{{ paragraph("p-note", "Nota", font(19, muted)) }}
{% call paragraph("p-byline", "Fecha e identificador", base="p-note") %}{{ spacing(0, 0) }}{% endcall %}
{% call paragraph("p-notice", "Aviso de copia", base="p-note") %}{{ spacing(0, 0) }}{% endcall %}
{% call paragraph("p-organisation", "Organización", font(none, muted, true)) %}{{ spacing(0, 20) }}{% endcall %}
{% call paragraph("ListBullet", "List Bullet") %}
<w:numPr><w:numId w:val="1"/></w:numPr>{{ spacing(0, 50) }}
{% endcall %}
{% call paragraph("ListNumber", "List Number") %}
<w:numPr><w:numId w:val="2"/></w:numPr>{{ spacing(0, 50) }}
{% endcall %}
{% call paragraph("p-continued", "List Continue") %}{{ spacing(0, 50) }}<w:ind w:left="280"/>{% endcall %}
{{ boxed_paragraph("p-aside", "Inciso", wash, wash) }}
{{ boxed_paragraph("p-sum", "Cuenta", wash, wash, "center") }}
{{ words("r-strong", "Strong", font(bold=true)) }}
{{ words("r-model", "Modelo", font(bold=true)) }}
{{ words("r-em", "Término", font(bold=true)) }}
{{ words("r-code", "Orden", font(fill=wash)) }}
{{ words("r-formula", "Fórmula", font(colour=accent)) }}
{% for id, name in {"number": "Número de apartado", "reading": "Cómo se lee",
                    "synonyms": "Sinónimos", "undefined": "No definido"}.items() %}
{{ words("r-" ~ id, name, font(colour=muted)) }}
{% endfor %}
{% set dotted %}<w:rPr><w:u w:val="dotted" w:color="8793A0"/></w:rPr>{% endset %}
{{ words("r-a", "Enlace", dotted) }}
{% set slanted %}<w:rPr><w:i/></w:rPr>{% endset %}
{{ words("r-i", "Emphasis", slanted) }}
{% for id, name, place in (("sub", "Subíndice", "subscript"), ("sup", "Superíndice", "superscript")) %}
{% set moved %}<w:rPr><w:vertAlign w:val="{{ place }}"/></w:rPr>{% endset %}
{{ words("r-" ~ id, name, moved) }}
{% endfor %}
{{ words("r-state", "Criterio no concluyente", font(bold=true, fill=states.doubtful[1])) }}
{{ words("r-met", "Criterio cumplido", font(bold=true, fill=states.met[1])) }}
{{ words("r-not_met", "Criterio incumplido", font(bold=true, fill=states.not_met[1])) }}

{# Page one #}
{{ boxed_paragraph("p-alert", "Alerta", *states.not_met) }}
{{ boxed_paragraph("p-doubtful", "Advertencia", *states.doubtful) }}
{{ boxed_paragraph("p-opinion", "Conclusión", ink, "FFFFFF") }}
{{ box("t-verdict", "Respuesta", accent, wash) }}
{{ box("t-doubtful", "Respuesta dudosa", *states.doubtful) }}
{{ box("t-ruling", "Dictamen no concluyente", *states.doubtful) }}
{{ box("t-met", "Dictamen favorable", *states.met) }}
{{ box("t-not_met", "Dictamen desfavorable", *states.not_met) }}
{% call paragraph("p-boxed", "Texto de recuadro") %}{{ spacing(30, 30) }}{% endcall %}
{% call paragraph("p-headline", "Titular", font(29, accent, true)) %}{{ spacing(40, 80) }}{% endcall %}
{{ paragraph("p-long-headline", "Titular largo", font(25, accent, true), "p-headline") }}
{{ table("t-tiles", "Cifras clave", grid(line), 70, 140) }}
{{ paragraph("p-amount", "Cifra clave", font(32, bold=true), "p-td") }}
{{ paragraph("p-main-amount", "Cifra principal", font(32, accent, true), "p-td") }}
{{ words("r-unit", "Unidad", font(19)) }}
{% for id, name in {"tp": "detectados", "fn": "no detectados", "fp": "falsas alarmas",
                    "review": "a revisión", "tn": "sin señalar"}.items() %}
{% call paragraph("p-" ~ id, "Leyenda: " ~ name) %}
<w:numPr><w:numId w:val="{{ loop.cycle(3, 4, 5, 6, 7) }}"/></w:numPr>{{ spacing(0, 40) }}
{% endcall %}
{% endfor %}
{{ table("t-icons", "Dibujo con leyenda", beside=40) }}
{{ table("t-bars", "Barras") }}

{# Figures and tables #}
{% call paragraph("Caption", "caption", font(19), next="Normal") %}<w:keepLines/>{{ spacing(80, 120) }}{% endcall %}
{% call paragraph("p-drawing", "Dibujo") %}<w:keepNext/>{{ spacing(100, 0) }}<w:jc w:val="center"/>{% endcall %}
{% call paragraph("p-td", "Celda", font(19)) %}{{ spacing(0, 0) }}{% endcall %}
{{ paragraph("p-th", "Celda destacada", font(bold=true), "p-td") }}
{{ paragraph("p-tight-td", "Celda estrecha", font(16), "p-td") }}
{{ paragraph("p-tight-th", "Celda estrecha destacada", font(bold=true), "p-tight-td") }}
{{ paragraph("p-small", "Detalle de celda", font(16, "3D4854"), "p-td") }}
{% call paragraph("p-gap", "Espacio tras tabla", font(2)) %}
<w:spacing w:after="0" w:line="120" w:lineRule="exact"/>
{% endcall %}
{% call table("t-table", "Tabla del informe", border("bottom", line) ~ border("insideH", line)) %}
<w:tblStylePr w:type="firstRow"><w:tcPr><w:tcBorders>{{ border("bottom", ink) }}</w:tcBorders></w:tcPr></w:tblStylePr>
{% endcall %}
{{ table("t-matrix", "Matriz", grid(line), beside=40) }}
{{ table("t-dl", "Lista de términos") }}
{{ table("t-signatures", "Firmas") }}
{% call paragraph("p-box", "Recuadro de firma") %}
<w:keepNext/>
<w:pBdr>{% for side in ("top", "left", "bottom", "right") %}{{ border(side, muted) }}{% endfor %}</w:pBdr>
<w:spacing w:after="40" w:line="1300" w:lineRule="exact"/><w:ind w:right="200"/>
{% endcall %}
</w:styles>
