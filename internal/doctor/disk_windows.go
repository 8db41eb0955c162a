package doctor

import "golang.org/x/sys/windows"

func getFreeBytes(directory string) (uint64, error) {
	path, err := windows.UTF16PtrFromString(directory)
	if err != nil {
		return 0, err
	}

	var freeBytes uint64
	if err := windows.GetDiskFreeSpaceEx(path, &freeBytes, nil, nil); err != nil {
		return 0, err
	}

	return freeBytes, nil
}
