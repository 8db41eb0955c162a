package config

import (
	"strings"
	"testing"
)

func TestValidateBrands(t *testing.T) {
	cases := []struct {
		brands        []Brand
		expectedError string
	}{
		{[]Brand{{Name: "Valdora", Aliases: []string{"VALDORA", "VLD"}}, {Name: "Apex"}}, ""},
		{[]Brand{{Name: "Apex"}, {Aliases: []string{"VLD"}}}, "brand 2: set name"},
		{[]Brand{{Name: "Apex", Aliases: []string{"--"}}}, `"--" has no letter or digit`},
		{[]Brand{{Name: "Casa Valdora"}, {Name: "Apex", Aliases: []string{"casa-valdora"}}}, `also a name of brand "Casa Valdora"`},
	}

	for _, c := range cases {
		err := (&Config{Brands: c.brands}).validateBrands()
		if (err == nil) != (c.expectedError == "") || err != nil && !strings.Contains(err.Error(), c.expectedError) {
			t.Errorf("%v: got error %v, expected %q", c.brands, err, c.expectedError)
		}
	}
}
