package catalogstore

import (
	"database/sql"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// A match id is matchIDPrefix and 16 lowercase hexadecimal digits. The column item_offers.match_id holds their value,
// which takes half the bytes.
const matchIDPrefix = "m"

// FormatMatchID returns the match id of number.
func FormatMatchID(number uint64) string {
	var numberBytes [8]byte
	binary.BigEndian.PutUint64(numberBytes[:], number)

	var digits [2 * len(numberBytes)]byte
	hex.Encode(digits[:], numberBytes[:])

	return matchIDPrefix + string(digits[:])
}

// encodeMatchID returns a value of the column item_offers.match_id.
func encodeMatchID(matchID string) (int64, error) {
	number, err := strconv.ParseUint(strings.TrimPrefix(matchID, matchIDPrefix), 16, 64)
	if err != nil || FormatMatchID(number) != matchID {
		return 0, fmt.Errorf("match id is %q, expected %q and 16 hexadecimal digits", matchID, matchIDPrefix)
	}

	return int64(number), nil
}

// encodeMatchIDs omits invalid ids, which no item has.
func encodeMatchIDs(matchIDs []string) []int64 {
	numbers := make([]int64, 0, len(matchIDs))

	for _, matchID := range matchIDs {
		if number, err := encodeMatchID(matchID); err == nil {
			numbers = append(numbers, number)
		}
	}

	return numbers
}

// scanIntoMatchID decodes the result of encodeMatchID.
func scanIntoMatchID(target *string) sql.Scanner {
	return db.ColumnScannerFunc(func(column any) error {
		number, isInteger := column.(int64)
		if !isInteger {
			return fmt.Errorf("stored match id has type %T, expected int64", column)
		}

		*target = FormatMatchID(uint64(number))

		return nil
	})
}
