package fieldcodec

import (
	"encoding/binary"
	"slices"
)

// maxColumnCount is the number of texts, and that of numbers, which the bit set of a row can describe.
const maxColumnCount = 32

// Row is a record in a list of similar ones. It is encoded as the bit set of the columns that differ from the previous
// row, and then the difference in each. The bits of texts and numbers alternate, so the bit set is shortest if both
// begin with the columns that change most often. The first row follows one of zero values.
type Row struct {
	Texts   []string
	Numbers []int64
}

func getTextBit(column int) uint64 {
	return 1 << (2 * column)
}

func getNumberBit(column int) uint64 {
	return 2 << (2 * column)
}

// AppendRow appends row, and copies its values to previous, which must have the same columns.
func AppendRow(buffer []byte, row, previous Row) []byte {
	var changedColumns uint64

	for i, text := range row.Texts {
		if text != previous.Texts[i] {
			changedColumns |= getTextBit(i)
		}
	}

	for i, number := range row.Numbers {
		if number != previous.Numbers[i] {
			changedColumns |= getNumberBit(i)
		}
	}

	buffer = binary.AppendUvarint(buffer, changedColumns)

	for i, text := range row.Texts {
		if changedColumns&getTextBit(i) != 0 {
			buffer = AppendTextDelta(buffer, text, previous.Texts[i])
			previous.Texts[i] = text
		}
	}

	for i, number := range row.Numbers {
		if changedColumns&getNumberBit(i) != 0 {
			buffer = AppendInt(buffer, number-previous.Numbers[i])
			previous.Numbers[i] = number
		}
	}

	return buffer
}

// ReadRow replaces the values of row, which are those of the previous row, with the next result of AppendRow.
func (d *Decoder) ReadRow(row Row) {
	changedColumns := d.readUint()

	for i := range row.Texts {
		if changedColumns&getTextBit(i) != 0 {
			row.Texts[i] = d.ReadTextDelta(row.Texts[i])
		}
	}

	for i := range row.Numbers {
		if changedColumns&getNumberBit(i) != 0 {
			row.Numbers[i] += d.ReadInt()
		}
	}
}

// Table is a list of rows whose encoding states its columns, so that its texts can be changed without knowing their meaning.
type Table struct {
	TextColumnCount, NumberColumnCount int
	RowCount                           int

	Texts   []string // of all rows
	Numbers []int64
}

// AddRow copies row, which must have the same columns as earlier ones.
func (t *Table) AddRow(row Row) {
	t.TextColumnCount = len(row.Texts)
	t.NumberColumnCount = len(row.Numbers)
	t.RowCount++

	t.Texts = append(t.Texts, row.Texts...)
	t.Numbers = append(t.Numbers, row.Numbers...)
}

// GetRow returns a row that refers to the table's memory.
func (t *Table) GetRow(index int) Row {
	return Row{
		Texts:   t.Texts[index*t.TextColumnCount:][:t.TextColumnCount],
		Numbers: t.Numbers[index*t.NumberColumnCount:][:t.NumberColumnCount],
	}
}

// AppendTables appends the number of tables, and then each one.
func AppendTables(buffer []byte, tables []Table) []byte {
	buffer = AppendInt(buffer, len(tables))

	for i := range tables {
		table := &tables[i]
		buffer = AppendInt(buffer, table.TextColumnCount)
		buffer = AppendInt(buffer, table.NumberColumnCount)
		buffer = AppendInt(buffer, table.RowCount)

		var texts [maxColumnCount]string
		var numbers [maxColumnCount]int64

		for index := range table.RowCount {
			buffer = AppendRow(buffer, table.GetRow(index), Row{Texts: texts[:], Numbers: numbers[:]})
		}
	}

	return buffer
}

// ReadTables reads the result of AppendTables.
func (d *Decoder) ReadTables() []Table {
	tables := d.ReadList[Table]()
	for i := range tables {
		d.readTable(&tables[i])
	}

	return tables
}

func (d *Decoder) readTable(table *Table) {
	textColumnCount := d.ReadInt()
	numberColumnCount := d.ReadInt()
	rowCount := d.ReadLength()

	if min(textColumnCount, numberColumnCount) < 0 || max(textColumnCount, numberColumnCount) > maxColumnCount {
		d.MarkCorrupt()
		return
	}

	table.Texts = slices.Grow(table.Texts, rowCount*int(textColumnCount))
	table.Numbers = slices.Grow(table.Numbers, rowCount*int(numberColumnCount))

	var texts [maxColumnCount]string
	var numbers [maxColumnCount]int64

	row := Row{Texts: texts[:textColumnCount], Numbers: numbers[:numberColumnCount]}
	for range rowCount {
		d.ReadRow(row)
		table.AddRow(row)
	}
}
