package match

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"math"
)

// Weights are the parameters of the rewording model.
type Weights = featureVector

// ObservedPair is a pair that the matcher has scored. Its offers are given by product number and offer number.
type ObservedPair struct {
	Products [2]uint32
	Offers   [2]int
	Features featureVector
}

// Example is a labeled pair.
type Example struct {
	Features      featureVector
	IsSameProduct bool
	Weight        float64
}

// SetWeights replaces the embedded weights.
func (m *Matcher) SetWeights(weights Weights) {
	m.model = &rewordingModel{weights: weights}
}

// ObservePairs passes each scored pair to visit. It rejects them all, so that the pairs do not depend on earlier weights.
func (m *Matcher) ObservePairs(visit func(ObservedPair)) {
	m.SetWeights(Weights{featureBias: math.Inf(-1)})

	m.model.observe = func(a, b *offerRecord, features *featureVector) {
		visit(ObservedPair{Products: [2]uint32{a.Product, b.Product}, Offers: [2]int{a.Number, b.Number}, Features: *features})
	}
}

// FitWeights minimizes the logistic loss with an L2 penalty by coordinate descent. Agreement cannot get a negative weight,
// nor a difference a positive one, which keeps a few hundred labels from teaching coincidences.
func FitWeights(examples []Example) Weights {
	const (
		iterationCount = 300
		l2Penalty      = 4.0
	)

	var weights Weights
	logOdds := make([]float64, len(examples))

	for range iterationCount {
		for index := range featureCount {
			gradient := l2Penalty * (weights[index] - getPriorWeight(index))
			curvature := l2Penalty

			for i := range examples {
				if value := examples[i].Features[index]; value != 0 {
					probability := 1 / (1 + math.Exp(-logOdds[i]))
					gradient += examples[i].Weight * value * (probability - float64(countTrue(examples[i].IsSameProduct)))
					curvature += examples[i].Weight * value * value / 4 // an upper bound, so that each step lowers the loss
				}
			}

			weight := constrainSign(index, weights[index]-gradient/curvature)
			for i := range examples {
				logOdds[i] += (weight - weights[index]) * examples[i].Features[index]
			}

			weights[index] = weight
		}
	}

	return weights
}

// getPriorWeight is the weight of a feature about which the labels say nothing.
func getPriorWeight(index feature) float64 {
	if index == featureOmittedType {
		return 0 // shops omit it at will
	}

	return -float64(countTrue(index >= featureUnknownSize, index >= featureTypeWord))
}

func constrainSign(index feature, weight float64) float64 {
	switch {
	case index == featureBias:
		return weight
	case index < featureUnknownSize:
		return max(weight, 0)
	}

	return min(weight, 0)
}

// EncodeWeights returns the content of rewording_weights.json.
func EncodeWeights(weights Weights) ([]byte, error) {
	weightsByName := map[string]float64{}
	for index, name := range featureNames {
		weightsByName[name] = math.Round(100*weights[index]) / 100
	}

	encoded, err := json.Marshal(weightsByName, json.Deterministic(true), jsontext.WithIndent("  "))

	return append(encoded, '\n'), err
}
