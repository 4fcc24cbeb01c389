{# Lists: 1 has bullets, 2 has numbers, and the rest are the marks in the legend of the dots. #}
{% set marks = {3: ("●", "12395B"), 4: ("○", "B3261E"),
                5: ("●", "E39B18"), 6: ("■", "4FA3A5"), 7: ("●", "C9D0D7")} %}
{% macro level(depth, format, text, indent, colour=none) %}
<w:lvl w:ilvl="{{ depth }}">
  <w:start w:val="1"/><w:numFmt w:val="{{ format }}"/><w:lvlText w:val="{{ text }}"/><w:lvlJc w:val="left"/>
  <w:pPr><w:ind w:left="{{ indent }}" w:hanging="280"/></w:pPr>
  {% if colour %}<w:rPr>
    <w:rFonts w:ascii="Arial" w:hAnsi="Arial"/><w:b/><w:color w:val="{{ colour }}"/><w:sz w:val="28"/>
  </w:rPr>{% endif %}
</w:lvl>
{% endmacro %}
<w:numbering xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
  <w:abstractNum w:abstractNumId="1">
    {% for indent in (280, 560, 840) %}{{ level(loop.index0, "bullet", "•", indent) }}{% endfor %}
  </w:abstractNum>
  <w:abstractNum w:abstractNumId="2">
    {% for indent in (280, 560, 840) %}{{ level(loop.index0, "decimal", "%" ~ loop.index ~ ".", indent) }}{% endfor %}
  </w:abstractNum>
  {% for id, (mark, colour) in marks.items() %}
  <w:abstractNum w:abstractNumId="{{ id }}">{{ level(0, "bullet", mark, 280, colour) }}</w:abstractNum>
  {% endfor %}
  {% for id in range(1, 8) %}<w:num w:numId="{{ id }}"><w:abstractNumId w:val="{{ id }}"/></w:num>{% endfor %}
</w:numbering>
