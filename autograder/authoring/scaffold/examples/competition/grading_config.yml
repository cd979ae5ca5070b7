course: My course

data:
  flats-train.csv:
    path: data/flats-train.csv
    credit: Simulated rents. They describe no real place.
  flats-test.csv:
    path: data/flats-test.csv
    credit: Simulated flats, without their rents.

assignments:
  - id: competition
    title: Predict the rent of flats that you never see
    data: [flats-train.csv, flats-test.csv]
    dataset: {file: flats-train.csv, test_file: flats-test.csv, target: rent}
    invariants:
      no_leakage: {}
    tasks:
      - {id: 1, title: Set a baseline, points: 10}
      - {id: 2, title: Build a model, points: 50}
      - {id: 3, title: Write your predictions, points: 40}
