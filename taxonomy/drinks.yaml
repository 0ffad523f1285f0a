categories:
  - id: drinks
    name: Drinks

  - id: soft-drinks
    name: Soft drinks
    parent: drinks
  - id: water
    name: Water
    parent: soft-drinks
    aliases: [вода, минералка]
  - id: juice
    name: Juice and smoothies
    parent: soft-drinks
    aliases: [nectar, сок, морс]
  - id: fizzy-drinks
    name: Fizzy drinks
    parent: soft-drinks
    aliases: [cola, soda, газировка, лимонад]
  - id: energy-drinks
    name: Energy and sports drinks
    parent: soft-drinks
    aliases: [энергетик, изотоник]
  - id: soft-drinks-other
    name: Soft drinks (other)
    parent: soft-drinks
    role: other

  - id: hot-drinks
    name: Hot drinks
    parent: drinks
  - id: coffee
    name: Coffee
    parent: hot-drinks
    aliases: [espresso, кофе]

  # A split in preparation. Every child is planned, so all their rows train as tea,
  # together with the rows that have not been sorted into a child yet.
  - id: tea
    name: Tea
    parent: hot-drinks
    description: Dry tea. Bottled iced tea is soft-drinks-other.
    aliases: [tea bags, чай]
  - id: black-tea
    name: Black tea
    parent: tea
    status: planned
    aliases: [earl grey, чай черный]
  - id: green-tea
    name: Green tea
    parent: tea
    status: planned
    aliases: [sencha, чай зеленый]
  - id: tea-other
    name: Tea (other)
    parent: tea
    role: other
    status: planned
  - id: hot-drinks-other
    name: Hot drinks (other)
    parent: hot-drinks
    role: other

  - id: alcohol
    name: Alcohol
    parent: drinks
  - id: beer
    name: Beer
    parent: alcohol
    description: Includes alcohol-free beer. Ginger beer and root beer are fizzy-drinks.
    aliases: [lager, ale, пиво]

  - id: wine
    name: Wine
    parent: alcohol
  - id: red-wine
    name: Red wine
    parent: wine
    aliases: [merlot, вино красное]
  - id: white-wine
    name: White wine
    parent: wine
    aliases: [chardonnay, вино белое]
  - id: sparkling-wine
    name: Sparkling wine
    parent: wine
    aliases: [champagne, prosecco, шампанское]
  - id: wine-other
    name: Wine (other)
    parent: wine
    role: other

  - id: spirits
    name: Spirits
    parent: alcohol
  - id: vodka
    name: Vodka
    parent: spirits
    aliases: [водка]
  - id: whisky
    name: Whisky
    parent: spirits
    aliases: [bourbon, виски]
  - id: spirits-other
    name: Spirits (other)
    parent: spirits
    role: other
  - id: alcohol-other
    name: Alcohol (other)
    parent: alcohol
    role: other
  - id: drinks-other
    name: Drinks (other)
    parent: drinks
    role: other
