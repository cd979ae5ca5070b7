course: My course

data:
  images-digits.npz:
    path: data/images-digits.npz
    credit: >-
      Optical Recognition of Handwritten Digits, by E. Alpaydin and C. Kaynak (UCI Machine Learning
      Repository, CC BY 4.0). These are the 1,797 images that scikit-learn's load_digits gives.

assignments:
  - id: images
    title: A small network on handwritten digits
    data: [images-digits.npz]
    # The file's arrays stand side by side, with a column for each pixel.
    dataset: {file: images-digits.npz, target: digit}
    partitions: {task: 1, train: [X_train, y_train], test: [X_test, y_test]}
    invariants:
      split_disjoint: {}
      no_leakage: {}
      test_once: {opens: 3}
    tasks:
      - {id: 1, title: Prepare the images, points: 30}
      - {id: 2, title: Train a network, points: 40}
      - {id: 3, title: Test once, points: 30}
