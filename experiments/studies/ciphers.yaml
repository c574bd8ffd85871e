# Every cipher on every backend: Transieve's Table 5.2 and Figure 6.7.
figures: [per_bit]
groups:
  counts:
    job: {experiment: cipher-cost}
    sweep:
      cipher: [kreyvium, trivium, grain-128a, aes-128-ctr, rasta-525-5, rasta-351-6]
    threads: 1
    repetitions: 1
  times:
    job: {experiment: cipher}
    sweep:
      backend: [boolean, shortint, tuned]
      # Each length fills the cipher's last block.
      message:
        mini:
          - {cipher: kreyvium, bytes: 8}
          - {cipher: grain-128a, bytes: 4}
        quick: &all
          - {cipher: kreyvium, bytes: 32}
          - {cipher: trivium, bytes: 32}
          - {cipher: grain-128a, bytes: 16}
          - {cipher: aes-128-ctr, bytes: 16}
          - {cipher: rasta-525-5, bytes: 65}
          - {cipher: rasta-351-6, bytes: 43}
        full: *all
    threads: 1
    repetitions: {mini: 1, quick: 2, full: 5}
