package quantity_test

import "testing"

func TestUnitsAndCountsInEULanguages(t *testing.T) {
	assertProducts(t, `
		Казеин х750 грама => 750 g/0
		Вафли 12х40 гр => 480 g/0
		Цинк 25 мг х90 таблетки => 90 count/0
		Креатин || <p>Разфасовка: 400 г</p><p>80 дози</p> => 400 g/80
		Κρεατίνη 400 γρ, 80 δόσεις => 400 g/80
		Μαγνήσιο 90 φυτικές κάψουλες => 90 count/0
		Zinek 90 měkkých tobolek => 90 count/0
		Cink 90 tabletta => 90 count/0
		Sinkki 90 kapselia => 90 count/0
		Cinkas 90 kapsulių => 90 count/0
		Kreatiin 400 grammi, 80 portsjonit => 400 g/80
		Creatina || <p>Embalagem: 400g</p><p>Doses: 80 por embalagem</p> => 400 g/80
		Energy Gel - 12 sachês - 40g => 480 g/0`)
}

func TestYearsAndRangesAreIgnored(t *testing.T) {
	assertProducts(t, `
		Кафе реколта 2025 г. 250 г => 250 g/0
		Сироп за деца над 3 г. 120 мл => 120 ml/0
		Whey 900 g || <p>Doses: 20 a 30 por embalagem</p> => 900 g/0
		Whey 900 g || <p>Servings: 30 - 30 g each</p> => 900 g/30`)
}
