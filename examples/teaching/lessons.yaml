# Teaches the role lender, and its tool loan. docs/teaching.md explains each field. The wordings are model-written.
version: 1

values:
  amount: [1200, 5000, "8,500", 14000, "22,750", 60000, "150,000", 240000, "385,000", fifty thousand, 1.2 million]
  price: [18000, "27,500", 95000, "210,000", 340000, "525,000"]
  deposit: [1500, "3,000", 8000, "12,500", ten thousand]
  rate: [0, 1.9, 2.5, 3, 3.25, 4.5, 5, 5.75, 6.2, 7, 8.9, 12, 19.9, six]
  term: [2, 3, 5, 10, 15, 20, 25, 30, 36, 48, 60, five, thirty]
  unit:
    years: "{years|years|year|year|yrs|yr}"
    months: "{months|months|months|month|month|mo|mths}"

rules:
  cash: |
    {||||\$|\$|£|€}
  coin: |
    {||||||| dollars| pounds| euros}
  sum: |
    <cash>$amount<coin>
  cost: |
    <cash>$price<coin>
  down: |
    <cash>$deposit<coin>
  pct: |
    $rate{%|%|%|%| %| percent| per cent}
  apr: |
    <pct>
    <pct>{| interest| APR| fixed| a year| per annum| annual interest| p.a.}
  span: |
    $term $unit
  long: |
    $term{-| }$unit
  loan: |
    {loan|mortgage}
    {loan|mortgage}
    {car|home|personal|student|business|bank|auto|fixed-rate|repayment} loan
    {loan|mortgage|debt|balance|finance deal|credit agreement|advance}
  thing: |
    {house|home|flat|apartment|condo|property|car|truck|bike|kitchen|tractor|caravan|place|cottage|<words.stem>}
  at: |
    at <apr>
    at <apr>
    {at|with} {a rate of|an interest rate of|an APR of|a fixed rate of|a yearly rate of} <pct>
    {at|with|on} a {fixed |}<pct> {rate|interest rate|APR|deal}
    {charging|with|costing|assuming|fixed at|\@} <apr>
    {if|when|where|and} {the rate|interest|the APR} is <pct>
  over: |
    {over|for} <span>
    {over|for} <span>
    {across|in|within|during|lasting|running|taking} <span>
    {repaid|paid back|paid off|spread|to be cleared|financed|payable|amortized} {over|in|across} <span>
    {with|on|for|over} a {term of <span>|<long> term|period of <span>|<long> plan}
    with <span> {left|remaining|to run|to pay}
  terms: |
    <at>{| |,| and} <over>
    <over>{| |,} <at>
    <at> <over>
    <over> <at>
    {(<apr>, <span>)|(<span>, <apr>)|, <apr>, <span>|, <span>, <apr>|, <span> <at>|, <apr> <over>}
  deal: |
    <sum> <terms>
    {a|my|our|the} <sum> <loan> <terms>
    {a|my|our|the} <loan> {of|for} <sum> <terms>
    {borrowing|financing|repaying|paying off|taking out|owing} <sum> <terms>
    <sum> {borrowed|lent|financed|owed} <terms>
    a <long> {<sum> <loan>|<loan> {of|for} <sum>} <at>
    a <pct> <loan> {of|for|on} <sum> <over>
    a {<long>{,|} <pct>|<pct>{,|} <long>} <loan> {of|for} <sum>
    a <sum>{,|} <long> <loan> <at>
  we: |
    {I|we|I|we|my <relative>|<words.person>|a client|they}
  relative: |
    {brother|mum|son|daughter|partner|friend|dad|neighbour}
  takes: |
    {borrow|take out|finance|owe|get|refinance|need|took out|borrowed|want to borrow|plan to repay|have to pay back}
  story: |
    {<we>|if <we>|say <we>|suppose <we>|assuming <we>} <takes> {<sum> <terms>|<deal>}
    {I'm|we're|<words.person> is|my <relative> is} {looking at|considering|thinking about|applying for|taking on|paying off} <deal>
    {the bank|my lender|the broker|a building society|the dealer|they} {quoted|offers|will give|approved|is lending|can lend} {me|us|} <deal>
    {I've been|I was|we got|we are} {offered|quoted|approved for} <deal>
    <we> <takes> <sum>{.|,| and} {the rate is|they charge|they want|it's at|interest is} <apr>{,| and|.} {the term is|it runs for|I have|I want it paid in|we get} <span>
    <we> <takes> <sum> <over>{.|,| and} {the rate is|they charge|the offer is|interest is} <apr>
    <we> <takes> <sum> <at> and {want to clear it|will pay it back|need it repaid|would like to be done} {in|within|over} <span>
    {it's|that's|it is|the loan is|we have} <deal>
    <figures>
  f_sum: |
    {||principal |amount |loan |balance |borrowing |<loan> of |loan amount: |principal = }<sum>
    <sum> {<loan>|borrowed|principal}
  f_rate: |
    {<apr>|<apr>|rate <pct>|interest <pct>|interest rate: <pct>|APR <pct>|yearly rate <pct>}
  f_term: |
    {<span>|<span>|term <span>|term: <span>|duration <span>|<long> term|<long> <loan>}
  figures: |
    <f_sum>, {<f_rate>, <f_term>|<f_term>, <f_rate>}
    <f_sum>{,|;|} {<f_rate>{,|;|} <f_term>|<f_term>{,|;|} <f_rate>}
    {<f_rate>, <f_sum>, <f_term>|<f_term>, <f_sum>, <f_rate>|<f_term>, <f_rate>, <f_sum>|<f_rate>, <f_term>, <f_sum>}
  stop: |
    {.|.|,|,|:| -|;|. So}
  on: |
    {on|for|on|for|of|with}
  find: |
    {what's|what is|what would be|how much is|calculate|work out|find|tell me|give me|estimate|I need|figure out|compute}
  monthly: |
    {a|per|each|every} month
    {a month|per month|each month|monthly}
  payment: |
    monthly {payment|repayment|payments|repayments}
    {monthly|regular|fixed monthly} {instalment|installment|cost|amount|bill|charge|figure|outlay|outgoing}
    {payment|repayment|repayments|payments|instalment|instalments|installments|EMI|PMT}
    {monthly |}{mortgage|loan|car} {payment|repayment}
    {cost|payment|amount due} <monthly>
  pay: |
    {how much|what} {will|would|do|should|must} <we> {pay|owe|be paying|repay|have to find|pay back|hand over|set aside} <monthly>
    {how much|what} {is|would|will|does} {that|it|this} {cost|be|come to|work out at|run me|cost us} <monthly>
    {how much|what's that|what's due|what is payable|how much is it|what leaves my account} <monthly>
    {what are|how big are|how high are|how much are|how large is} {the|my|our} <payment>
    <find> {the|my|our|each} <payment>
    {what would|what will} {the|my|each|} <payment> {be|come to|look like}
    <payment>
  interest: |
    total interest
    {interest|overall interest|lifetime interest|total interest|full interest|cumulative interest}{| paid| payable| cost| charged| bill}
    {interest in total|amount of interest|cost of credit|finance charge|interest over the life of the loan|cost in interest}
  overall: |
    {|| in total| in all| overall| altogether| over the whole term| by the end| all told}
  charge: |
    how much interest {will|would|do} <we> {pay|be charged|end up paying|have paid}<overall>
    how much interest {is that|is paid|does it cost|builds up|gets added|is there|is charged}<overall>
    {how much|what} {of it is|will I pay in|goes to|do we lose to|does the lender make in|will be spent on} interest<overall>
    what {does|will|would} the interest {come to|add up to|be|total|cost}<overall>
    <find> the <interest>
    <interest>
  less: |
    {with|after|less|minus|given|putting in} {a deposit of <down>|a <down> deposit|<down> down|a down payment of <down>|<down> up front}
    with <down> {down|deposit|saved|upfront|paid in cash|already paid}
  buy: |
    a <cost> <thing> <less>
    a <thing> {costing|priced at|worth|listed at|for} <cost>{,|} <less>
    <cost> <less>
  bought: |
    {I'm buying|we want|we're buying|<words.person> is getting|I found|we like} <buy>
    {the|a|this|our} <thing> {costs|is|is priced at|sells for|is on at} <cost>{,| and|.} {I have|we've got|I'll put|we can pay|I'm paying|the deposit is} <down>{| down| up front| today| as a deposit| saved}
    {I have|we've saved|I can put down|we have put aside|my deposit is|with} <down>{| down| deposit| in savings} {for|towards|on|against} a {<cost> <thing>|<thing> that costs <cost>}
    {with|using|after} {a deposit|a down payment} of <down> {on|for|towards} a {<cost> <thing>|<thing> at <cost>}
    {price|<thing> price|purchase price|<thing>|the price is|they are asking} <cost>{,| and|.} {deposit <down>|down payment <down>|<down> down|<down> deposit|the deposit is <down>}
    <cost> <thing>, {<down> down|<down> deposit|deposit <down>}
  rest: |
    {,|.| and} {I'll borrow|we finance|borrowing|if I finance|the bank lends|with a <loan> for|paying} the {rest|remainder|balance|difference} <terms>
    {,|.|} <terms>
    {,|.|} <terms>
    {,|.} {the <loan> is|they offer|financed|finance is|on} {<span> <at>|<apr> <over>|a <long> <loan> <at>}
  purchase: |
    <bought><rest>
    <buy> <terms>

lessons:
  - role: lender
    ask: monthly payment on $amount at $rate percent over $term $unit
    calls:
      - tool: loan
        args: { amount: $amount, rate: $rate, term: $term, unit: $unit }
        as: loan
    answer: $loan.payment
    np: |
      the <payment> <on> <deal>
      {the|my|our} <payment> {if|when} <we> <takes> <sum> <terms>
      {what|how much} {I'd|we would|I will|you} {pay|owe|repay} <monthly> <on> <deal>
      what <deal> {costs|would cost|comes to} <monthly>
      the {<payment>|amount <monthly>} {needed to clear|to pay off|that repays|that covers} <deal>
    say: |
      <story><stop> <pay>
      <story><stop> <pay>
      <story><stop> <pay>
      <deal><stop> <pay>
      <pay> <on> <deal>
      <pay> <on> <deal>
      <pay> {if|when} <we> <takes> <sum> <terms>
      <pay> to {borrow|repay|clear|finance|settle} <sum> <terms>
      <pay>{:|?|,| -|.} <story>
      {what|how much} {does|would|will} <deal> {cost|be|cost me|come to|set me back} <monthly>
      {<at>, <pay> <on> <sum> <over>|<over>, <pay> <on> a <sum> <loan> <at>}
      <terms>, {<pay> <on> a <loan> of <sum>|what does a <sum> <loan> cost <monthly>}
      {amortize|amortise|spread|finance} <sum> <terms>{| and give me the <payment>|: <pay>}
      {<loan> calculator|<loan> quote}{:|,|} <figures>

  - role: lender
    ask: total interest on $amount at $rate percent over $term $unit
    calls:
      - tool: loan
        args: { amount: $amount, rate: $rate, term: $term, unit: $unit }
        as: loan
    answer: $loan.interest
    np: |
      the <interest> <on> <deal>
      the interest {I'd pay|we will pay|paid|that is charged}<overall> <on> <deal>
      how much interest <deal> {costs|runs up|would cost}<overall>
      the <interest> <over> on a <loan> of <sum> <at>
    say: |
      <story><stop> <charge>
      <story><stop> <charge>
      <deal><stop> <charge>
      <charge> <on> <deal>
      <charge> <on> <deal>
      <charge> {if|when} <we> <takes> <sum> <terms>
      <charge>{:|?|,| -|.} <story>
      how much interest {does|would|will} <deal> {cost|run up|carry|generate}<overall>
      {<over>, <charge> on a <sum> <loan> <at>|<at>, <charge> on a <loan> of <sum> <over>}
      what does <deal> cost{ in interest|, interest only counted| in interest alone}

  # Two steps: the second call takes the first one's result.
  - role: lender
    ask: monthly payment on $price less $deposit at $rate percent over $term $unit
    calls:
      - tool: calc
        args: { expression: $price - $deposit }
        as: borrowed
      - tool: loan
        args: { amount: $borrowed, rate: $rate, term: $term, unit: $unit }
        as: loan
    answer: $loan.payment
    np: |
      the <payment> <on> <buy>{,|} {|financed |borrowing the rest }<terms>
      the <payment> on a <long> <loan> <at> for <buy>
    say: |
      <purchase><stop> <pay>
      <purchase><stop> <pay>
      <purchase><stop> <pay>
      <pay> <on> <buy>{,|} {|financed |with the rest borrowed }<terms>
      <pay>{:|?|,| if} <purchase>
      <bought><stop> <pay> <terms>
      <bought><stop> <terms>, <pay>
      <bought><stop> {what would|what does} a <long> <loan> <at> cost <monthly>
      <terms>, <pay> {on <buy>|if <bought>}

# Near misses, which the tool would answer wrongly or not at all.
declines: |
  <pay> <on> {a <sum> <loan>|<sum>} {<at>|<over>}
  <charge> on a <sum> <loan> {<at>|<over>}
  <pay> on {my|a|the} <loan>{| <terms>}
  {<pay>|<charge>} <on> {a <loan> of |}<cash>$term{k|k|m} <terms>
  <pay> on a <cost> <thing> with {<pct> down|a <pct> deposit} <terms>
  {what is the|what's my|find the} {weekly|fortnightly|daily|quarterly|yearly} {payment|repayment} <on> <deal>
  how much {can|could} <we> {borrow|afford} {for|on|paying} <down> <monthly> <terms>
  how {long|many months|many years} {to|will it take to|until I} {pay off|clear|repay} <sum> <at> {paying|at} <down> <monthly>
  {what's|what is|how much is} {left to pay|still owed|the remaining balance} after <span> on <deal>
  {should I take|is it wise to get|can I afford|apply for|find me a better deal than} <deal>
  {what's|what is|how much is} the {total repaid|total cost|total amount repayable} <on> <deal>
  <purchase><stop> <charge>
  how much interest {will|would|do} <we> earn on <sum> {of savings|in a savings account|invested} <terms>
