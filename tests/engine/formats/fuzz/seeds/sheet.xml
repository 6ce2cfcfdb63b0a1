0<all><si><r><t>Pier</t></r><r><t>_x000D_4</t></r></si><numFmts><numFmt numFmtId="164" formatCode="[$-409]d/m/yy h:mm"/></numFmts>
<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="46"/></cellXfs>
<sheetData><row r="2"><c r="A2" s="1"><v>45720.5</v></c><c t="s"><v>0</v></c><c r="E2"><f>1+1</f><v>7.0999999999999996</v></c></row>
<row><c t="inlineStr"><is><t>a</t></is></c><c t="b"><v>1</v></c><c t="e"><v>#N/A</v></c><c s="2"><v>1.25</v></c></row></sheetData></all>
i