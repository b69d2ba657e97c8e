package source

func (s *Store) locateChart(chartRequest) (string, func() ([]byte, error), error) {
	return "", nil, ErrNotFetched
}
